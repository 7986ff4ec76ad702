# yaml-language-server: $schema=../defaults/schema.json
# After configs/tatoeba.yaml: the same teacher and budgets, with students that start from its
# weights, and with half the noise.
study: tatoeba-inherited
distillation:
  inherit: true
  noise: {plain_letters: 0.08, typo: 0.15, no_last_stop: 0.05, lower_case: 0.1, title_case: 0.01}
