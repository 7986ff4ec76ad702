# yaml-language-server: $schema=../defaults/schema.json
# After configs/multi30k.yaml, in a clone: its teacher as committed, so that none has to be trained.
# Parts of the study that are trained on different machines then learn from the same teacher.
study: multi30k-parts
pretrained:
  multi30k.de-en: {model: results/reference/multi30k/teacher}
