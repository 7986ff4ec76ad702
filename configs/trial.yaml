# yaml-language-server: $schema=../defaults/schema.json
# After configs/own-student.yaml: the same path with toy models, in minutes on any corpus.
study: trial
sample: 5000
scale: 0.5
stop_collapsed: false
corpora: {own: {preset: tiny}}
distillation: {max_failed: 1}
presets:
  tiny:
    nat: {network: {decoder_layers: 2, renew_layers: 0}, training: {glancing: [0, 0]}}
variants: {student: {training: {updates: 40}}}
timing: {sentences: 50, idle_only: false}
