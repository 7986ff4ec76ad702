# The settings of the authors' own commands, where those differ. Give it after configs/paper.yaml.
study: authors
presets:
  wmt14: &authors
    nat:
      by_base_model:
        vanilla: {training: {length_weight: 0.05}}
        glat: {training: {length_weight: 0.05}}
        glat_dslp: {training: {adam_betas: [0.9, 0.98], warmup: 10000, clip_norm: 2}}
  wmt16: *authors
  iwslt14: *authors
