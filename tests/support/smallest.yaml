# The smallest study with every stage from text to the report, for tests that disturb the workflow.
study: smallest
check: false
base_models: [glat]
artifacts: {table1: null, table2: null, table3: null, table4: null, table5: null, figure2: null, figure3: null}
tables: {both: {rows: [teacher, glat+renewnat], baseline: teacher, timed: true}}
timing: {sentences: 2, warmup: 0, threads: 1, idle_only: false}
distillation: {max_failed: 1}
decoding: {alphas: [0.5], deltas: [0.5]}
corpora:
  generated:
    generator: {train: 1500, valid: 10, test: 20}
presets:
  tiny:
    teacher:
      min_bleu: 0
      shards: 2
      training: &training {updates: 100, warmup: 20, validate_every: 20, average_best: 5}
    nat:
      network: {decoder_layers: 2, renew_layers: 1}
      training: *training
