# yaml-language-server: $schema=../defaults/schema.json
# A whole study of a few updates, which learns nothing. It checks that a machine can run one.
study: check
check: false
stop_collapsed: false
base_models: [glat]
train_baseline: false
tokens_per_device: 130 # so that the batch is shared by as many GPUs as a job has
artifacts: {table1: [all], table2: null, table3: null, table5: null, figure2: null, figure3: null}
distillation: {max_failed: 1}
timing: {idle_only: false, sentences: 2, batch: 2, warmup: 1}
decoding: {alphas: [0.5], deltas: [0.5]}
corpora:
  generated:
    generator: {train: 300, valid: 10, test: 10, second_clause: 0.25, detail: 1}
    subwords: {size: 500}
presets:
  tiny:
    teacher:
      min_bleu: 0
      shards: 1
      training: &training # the paper's optimizer and schedule, under which a shorter run can go on
        updates: 4
        warmup: 2
        batch_tokens: 1040
        optimizer: adamw
        schedule: inverse_sqrt
        learning_rate: 0.005
        average_best: 5
    baseline:
      training: *training
    nat:
      network:
        {decoder_layers: 2, renew_layers: 1, heads: 4, max_length_offset: 24, starting_positions: random}
      training: {<<: *training, validate_every: 20, length_weight: 0.1, label_smoothing: 0}
