# yaml-language-server: $schema=../defaults/schema.json
# An everyday model, German to English, beside autoregressive students with the same text and time.
# About two hours on two cores without bfloat16. All are short of training: raise `scale` if you can.
# This makes the committed MODEL. For a better one in the same time, add configs/tatoeba-inherited.yaml.
study: tatoeba
directions: [tatoeba.de-en]
bfloat16: true
examples: 0 # the scores quote none of the corpus
corpora:
  tatoeba:
    languages: [de, en]
    train: # a fixed copy, of 2018-04-07: the file at manythings.org keeps changing
      - files: https://raw.githubusercontent.com/jhamburg/dats6450_nlp/fc38d83c4353d753fb9b34d98e945cbc5fab2811/deu-eng.zip
        columns: {en: 1, de: 2}
    subwords: {size: 4000}
    max_length: 96
    preset: student
credits:
  tatoeba: >-
    Its sentences are short and everyday ones, by the contributors of [Tatoeba](https://tatoeba.org),
    through [manythings.org/anki](https://www.manythings.org/anki), under CC BY 2.0 FR.
presets:
  student: # five times Multi30k's pairs need less dropout, and can use larger batches
    teacher:
      network: {dropout: 0.1}
      training: {updates: 4400, batch_tokens: 2500}
    baseline:
      training: {updates: 6300, batch_tokens: 2000, validate_every: 900}
    nat:
      training: {updates: 3900, batch_tokens: 2000, validate_every: 650}

distillation:
  beam: 4
  noise:
    {copies: 8, names: 0.4, plain_letters: 0.15, typo: 0.3, no_last_stop: 0.1, lower_case: 0.2, title_case: 0.02}
decoding:
  beam: 4
  length_penalties: [0.6, 1, 1.5, 2, 2.5, 3]
  searches: {ctc: {trigram_weight: [0, 0.15, 0.3, 0.45, 0.6], prior_share: [0.5], copy_bonus: [3]}}
timing: {sentences: 1000, other_batches: [16, 64, 128, 256]}
artifacts:
  {table1: null, table2: null, table3: null, table4: null, table5: null, figure2: null, figure3: null}

variants:
  first-stage: {like: ctc, label: "CTC, trigram search", decoding: {engine: native}}
  student:
    label: "CTC, bigram F1, trigram search"
    parent: ctc
    settings: {loss: bigrams}
    training: {updates: 300, learning_rate: 0.001, warmup: 20, validate_every: 100}
    decoding: {engine: native}
  two-layers:
    label: "Transformer 4+2, greedy"
    base_model: transformer
    decoding: &greedy {beam: 1, engine: ctranslate2}
  two-layers-beam: {label: "Transformer 4+2, beam 4", like: two-layers, decoding: {beam: 4}}
  one-layer: # an update is quicker, so it gets more of them
    label: "Transformer 4+1, greedy"
    base_model: transformer
    network: {decoder_layers: 1}
    training: {updates: 7200}
    decoding: *greedy
  deployed-teacher: {label: "Teacher, beam 4", like: teacher, decoding: {engine: ctranslate2}}
tables:
  student:
    title: one pass against autoregressive students, all in int8
    rows: [deployed-teacher, two-layers-beam, two-layers, one-layer, first-stage, student]
    baseline: two-layers
    timed: true
    noise: true
