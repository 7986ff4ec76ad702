# yaml-language-server: $schema=../defaults/schema.json
# From your own text to a fast model, results/own-student/models/best. See docs/student.md.
study: own-student
directions: [own.de-en]
corpora:
  own:
    languages: [de, en]
    train: [pairs.tsv] # or CSV, Excel, JSON Lines, Parquet, TMX, or {files: [train.de, train.en]}
    monolingual: {} # source sentences without a translation, such as {de: [more.de]}
    subwords: {size: auto} # about 16,000 for 170,000 short pairs
    preset: student # for a CPU. For a GPU, student_gpu.

presets:
  student: # a large vocabulary then costs little time
    teacher: &sampled {training: {sampled_softmax: 800}}
    baseline: *sampled
    nat: *sampled

bfloat16: true
distillation:
  beam: 4
  inherit: true # the student starts from its teacher's weights
  monolingual_share: 0.7
  noise: # each line comes in four copies, and each kind strikes a copy with its chance
    {copies: 4, names: 0.4, plain_letters: 0.08, typo: 0.15, no_last_stop: 0.05, lower_case: 0.1, title_case: 0.01, short_lines: 0.03}
decoding:
  beam: 4
  length_penalties: [0.6, 1, 1.5, 2, 2.5, 3]
  searches: {ctc: {trigram_weight: [0, 0.15, 0.3, 0.45, 0.6], prior_share: [0, 0.5], copy_bonus: [3]}}
artifacts:
  {table1: null, table2: null, table3: null, table4: null, table5: null, figure2: null, figure3: null}
variants:
  first-stage: {like: ctc, label: "Student, first stage", decoding: {engine: native}}
  student:
    label: Student, second stage
    parent: ctc
    settings: {loss: bigrams}
    training: {updates: 400, learning_rate: 0.001, warmup: 20, validate_every: 100}
    decoding: {engine: native}
  deployed-teacher: {like: teacher, label: Teacher, decoding: {engine: ctranslate2}}
tables:
  student:
    title: the student against its teacher, both in int8
    rows: [deployed-teacher, first-stage, student]
    baseline: deployed-teacher
    timed: true
    noise: true
