# yaml-language-server: $schema=../defaults/schema.json
# Two Transformers of the student study's shapes, to time the committed student against.
# After 700 updates they write whole sentences, which is all that their speed depends on.
study: peers
directions: [multi30k.de-en]
bfloat16: true
examples: 0
corpora: {multi30k: {preset: student}}
artifacts:
  {table1: null, table2: null, table3: null, table4: null, table5: null, figure2: null, figure3: null}
variants:
  two-layers:
    label: Transformer 4+2
    base_model: transformer
    raw: true
    training: {updates: 700}
    decoding: {beam: 4, engine: ctranslate2}
  one-layer:
    label: Transformer 4+1
    like: two-layers
    network: {decoder_layers: 1}
    decoding: {beam: 1}
tables:
  peers: {rows: [two-layers, one-layer], baseline: two-layers}
