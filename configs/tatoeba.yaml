# yaml-language-server: $schema=../defaults/schema.json
# The sample model, German to English, beside a Transformer with the same text and training time.
# It takes about 100 minutes on one core of an AMD EPYC with bfloat16.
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
    subwords: {size: 16000}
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
      training: {updates: 6400, batch_tokens: 2500, validate_every: 800, average_best: 1, sampled_softmax: 800}
    baseline: # its update is quicker, so it gets more of them
      training: {updates: 12000, batch_tokens: 2000, validate_every: 2000, sampled_softmax: 800}
    nat:
      training: {updates: 7500, batch_tokens: 2000, validate_every: 1250, sampled_softmax: 800}

distillation:
  beam: 4
  inherit: true
  noise:
    {copies: 8, names: 0.4, plain_letters: 0.08, typo: 0.15, no_last_stop: 0.05, lower_case: 0.1, title_case: 0.01, short_lines: 0.03}
decoding:
  beam: 4
  length_penalties: [0.6, 1, 1.5, 2]
  searches: {ctc: {trigram_weight: [0, 0.15, 0.3, 0.45, 0.6], prior_share: [0.5], copy_bonus: [3]}}
timing: {sentences: 1000, other_batches: [16, 64, 128, 256]}
artifacts:
  {table1: null, table2: null, table3: null, table4: null, table5: null, figure2: null, figure3: null}

variants:
  student: {like: ctc, label: CTC 4+2, decoding: {engine: native, shortlist: true}}
  peer:
    label: "Transformer 4+1, greedy"
    base_model: transformer
    network: {decoder_layers: 1}
    decoding: {beam: 1, engine: ctranslate2}
  peer-shortlist: {label: "Transformer 4+1, greedy, shortlist", like: peer, decoding: {shortlist: true}}
  peer-beam: {label: "Transformer 4+1, beam 4", like: peer, decoding: {beam: 4}}
  deployed-teacher: {label: "Teacher, beam 4", like: teacher, decoding: {engine: ctranslate2}}
tables:
  student:
    title: one pass against an autoregressive student, both in int8
    rows: [deployed-teacher, peer-beam, peer, peer-shortlist, student]
    baseline: peer
    timed: true
    noise: true
