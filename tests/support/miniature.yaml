# The smallest study that still learns. The tests run it through the real workflow.
study: miniature
base_models: [glat]
artifacts: {table5: null}
ablations: {layers: [[3, 1]], strategies: [target_tokens, renew_completely], swept: [glat]}
decoding: {alphas: [0, 0.5, 0.9], deltas: [0.3]}
timing: {sentences: 12, warmup: 2, idle_only: false}
corpora:
  generated:
    generator: {train: 2000, valid: 60, test: 60}
presets:
  tiny:
    teacher:
      min_bleu: 15
    baseline:
      network: {norm: post}
      training: {updates: 200, optimizer: adamw, learning_rate: 0.003, warmup: 50, schedule: inverse_sqrt}
    nat:
      network: {decoder_layers: 3, renew_layers: 1}
      training: {updates: 240, validate_every: 120}
