# yaml-language-server: $schema=../defaults/schema.json
# A Multi30k model to deploy, beside autoregressive students that had the same text and time.
study: student
directions: [multi30k.de-en]
bfloat16: true
examples: 0 # the scores quote none of the corpus
distillation: {beam: 4, monolingual_share: 0.7, stand_in_share: 0.04}
decoding: {beam: 4, searches: {ctc: {trigram_weight: [0, 0.15, 0.3, 0.45, 0.6]}}}
timing: {sentences: 1000, other_batches: [16, 64, 128, 256]}
artifacts:
  {table1: null, table2: null, table3: null, table4: null, table5: null, figure2: null, figure3: null}

variants:
  first-stage: {like: ctc, label: "CTC, trigram search", decoding: {engine: native}}
  student:
    label: "CTC, bigram F1, trigram search"
    parent: ctc
    settings: {loss: bigrams}
    training: {updates: 400, learning_rate: 0.001, warmup: 20, validate_every: 100}
    decoding: {engine: native}
  # Both without trigrams, at the penalties that the validation set then likes best.
  first-stage-plain:
    label: CTC
    like: first-stage
    decoding: {search: {trigram_weight: 0, blank_penalty: 1}}
  student-plain:
    label: "CTC, bigram F1"
    like: student
    decoding: {search: {trigram_weight: 0, blank_penalty: 0.5}}
  two-layers:
    label: "Transformer 4+2, greedy"
    base_model: transformer
    decoding: &greedy {beam: 1, engine: ctranslate2}
  two-layers-beam: # here and for the teacher, the length penalty is the validation set's best
    label: "Transformer 4+2, beam 4"
    like: two-layers
    decoding: {beam: 4, length_penalty: 2.5}
  one-layer: # an update is quicker, so it gets more of them
    label: "Transformer 4+1, greedy"
    base_model: transformer
    network: {decoder_layers: 1}
    training: {updates: 8000}
    decoding: *greedy
  deployed-teacher:
    label: "Teacher, beam 4"
    like: teacher
    decoding: {beam: 4, length_penalty: 3, engine: ctranslate2}
tables:
  student:
    title: one pass against autoregressive students, all in int8
    rows:
      [deployed-teacher, two-layers-beam, two-layers, one-layer, first-stage-plain, student-plain, first-stage, student]
    baseline: two-layers
    timed: true
    noise: true

corpora:
  multi30k:
    preset: student
    monolingual: # other German descriptions of the training images
      de:
        - file: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.1.de.gz
          sha256: 0002241b52aba5160c08d644ea0d64a9bf46a2dfffcf619c9e3cdaa55b357004
        - file: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.2.de.gz
          sha256: ac7c29258b90aec0b64d677c5bfc831fc402e6296d0aa9cc7a3433ddbff85c37
        - file: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.3.de.gz
          sha256: ec5e6508813814aa31311b34e26e24f903dd7701f8d0668313259b7f975d7aa0
        - file: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.4.de.gz
          sha256: bcee8ac6eb47d8a7dc8cff47d9a0fbd80b4363cfda22021bacd297f9604221a4
        - file: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.5.de.gz
          sha256: dccb0ca6ff25e0b1f0d385f59fb809184e0db89622d88371725e3ec46d43bfc0
