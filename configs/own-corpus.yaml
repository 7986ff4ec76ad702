# yaml-language-server: $schema=../defaults/schema.json
# Your own corpus: set its languages and files. docs/own-corpus.md has the rest.
study: own-corpus
directions: [own.de-en]
corpora:
  own:
    languages: [de, en]
    train: [pairs.tsv] # or CSV, JSON Lines, Parquet, TMX, or {files: [train.de, train.en]}

# Only the teacher, GLAT and GLAT + RenewNAT.
base_models: [glat]
train_baseline: false
artifacts: {table2: null, table3: null, table5: null}
ablations: {swept: [glat]}
