# A whole study of a few updates, which learns nothing. It checks that a machine can run one.
study: check
check: false
base_models: [glat]
train_baseline: false
tokens_per_device: 130 # so that the batch is shared by as many GPUs as a job has
artifacts: {table2: null, table3: null, table5: null, figure2: null, figure3: null}
decoding: {alphas: [0.5], deltas: [0.5]}
timing: {sentences: 2, batch: 2, warmup: 1}
corpora:
  generated:
    generator: {train: 300, valid: 10, test: 10}
    subwords: {size: 500}
presets:
  tiny:
    teacher:
      min_bleu: 0
      shards: 1
      # With this schedule, the teacher can resume from one of fewer updates.
      training: &training {updates: 4, warmup: 2, batch_tokens: 1040, schedule: inverse_sqrt}
    baseline:
      training: *training
    nat:
      network: {decoder_layers: 2, renew_layers: 1}
      training: *training
