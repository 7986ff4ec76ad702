# yaml-language-server: $schema=../defaults/schema.json
# One pass against several, on Multi30k and with a short budget: CTC, DA-Transformer, Mask-Predict.
study: passes
directions: [multi30k.de-en]
artifacts:
  {table1: null, table2: null, table3: null, table4: null, table5: null, figure2: null, figure3: null}
bfloat16: true
timing: {sentences: 320}

variants:
  greedy: {like: teacher, label: "Teacher, greedy, CTranslate2", decoding: {beam: 1, engine: ctranslate2}}
  ctc-native: {like: ctc, label: "CTC, native", decoding: {engine: native}}
  dat-native: {like: dat, label: "DA-Transformer, native", decoding: {engine: native}}
  one: {like: cmlm, label: "Mask-Predict, 1 pass", decoding: {passes: 1}}
  four: {like: cmlm, label: "Mask-Predict, 4 passes", decoding: {passes: 4}}
tables:
  passes:
    title: one pass against several
    rows: [teacher, greedy, ctc, ctc-native, dat, dat-native, one, four, cmlm]
    baseline: teacher
    timed: true

presets:
  small:
    teacher:
      training: &muon
        optimizer: muon
        schedule: linear
        learning_rate: 0.01
        warmup: 50
        updates: 1000
        validate_every: 250
        average_best: 1
    nat:
      network: {decoder_layers: 3, renew_layers: 1, dropout: 0, starting_positions: sinusoidal}
      training: {<<: *muon, learning_rate: 0.015, updates: 500}
