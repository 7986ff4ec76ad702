# yaml-language-server: $schema=../defaults/schema.json
# After configs/own-student.yaml: the same path with toy models, in minutes on any corpus.
study: trial
sample: 5000
sample_held_out: 50
scale: 0.5
stop_collapsed: false
corpora: {own: {preset: tiny}}
distillation: {max_failed: 1}
presets:
  tiny:
    teacher: {min_bleu: 0, training: {validate_every: 280, sampled_softmax: 200}}
    nat: {network: {decoder_layers: 2, renew_layers: 0}, training: {glancing: [0, 0], sampled_softmax: 200}}
variants: {student: {training: {updates: 40}}}
timing: {sentences: 50, idle_only: false}
