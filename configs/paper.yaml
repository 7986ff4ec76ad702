# yaml-language-server: $schema=../defaults/schema.json
# The paper's whole grid. Its sizes and budgets are the presets of these corpora in defaults/presets.yaml.
study: paper
directions: [wmt14.en-de, wmt14.de-en, wmt16.en-ro, wmt16.ro-en]
comet: Unbabel/wmt20-comet-da
artifacts:
  table2: [iwslt14.de-en]
  table3: [iwslt14.de-en]
  table4: [wmt14.de-en, wmt16.en-ro]
  table5: [iwslt14.en-de, iwslt14.de-en]
  figure2: [wmt14.de-en]
  figure3: [wmt16.en-ro]
ablations: {length_edges: [20, 40, 60, 80]}
timing: {sentences: 3003}
