# After configs/check.yaml: a teacher and one student, for tests that start many workflows.
study: quick
artifacts: {table1: null, table4: null}
tables: {both: {rows: [teacher, glat+renewnat], baseline: teacher}}
tokens_per_device: 1040
presets:
  tiny:
    teacher:
      training: {updates: 20}
    nat:
      training: {updates: 20, validate_every: 2}
