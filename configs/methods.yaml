# yaml-language-server: $schema=../defaults/schema.json
# After configs/student.yaml, whose teacher and text it shares: the base models at one short budget.
study: methods
base_models: [ctc, dat, glat, cmlm]
train_baseline: false
decoding: {searches: {ctc: {trigram_weight: [0]}}} # no method gets a language model
artifacts: {table1: [all], table4: [first]}
ablations: {base_model: ctc}
tables: {student: null}
timing: {sentences: 200, other_batches: []}

presets:
  student:
    nat:
      network: {decoder_layers: 3, renew_layers: 1}
      training: {updates: 1000, warmup: 100, validate_every: 500, rank_by: renewed}
      npd_length_weights: [0]
      by_base_model:
        glat: &glancing {training: {glancing: [0.5, 0.3]}}
        dat: *glancing
