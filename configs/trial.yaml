# After configs/own-student.yaml: the same path with toy models, in up to ten minutes.
study: trial
stop_collapsed: false
corpora: {own: {preset: tiny}}
distillation: {max_failed: 1}
presets:
  tiny:
    teacher: {min_bleu: 0}
    nat: {network: {decoder_layers: 2, renew_layers: 0}, training: {glancing: [0, 0]}}
variants: {student: {training: {updates: 40}}}
timing: {sentences: 50}
