# yaml-language-server: $schema=../defaults/schema.json
# After configs/own-student.yaml: a pretrained teacher, and no pairs to train on. See docs/teachers.md.
study: own-teacher
directions: [own.en-de]
pretrained:
  own.en-de: {model: google-t5/t5-small} # a Hub name or a folder: Marian, NLLB, M2M-100 or T5
corpora:
  own:
    languages: [en, de]
    train: [] # pairs, if you have any
    monolingual: {en: [text.en]}
    valid: [valid.tsv]
    test: [test.tsv]
