# What each key of the config means, by its class. schema.py makes the schema and docs/settings.md of it.
Config:
  study: Its name. Results go to `results/<study>/`.
  directions: Each as `<corpus>.<source>-<target>`.
  base_models: Those of Table 1, each with and without RenewNAT. Of `vanilla`, `glat`, `glat_dslp`, `ctc`, `dat`, `cmlm` and any plug-in's.
  seeds: Of the students. Tables give their mean and deviation.
  mirror: A folder to look in before downloading, as `<mirror>/<corpus>/<file name>`.
  scale: Every training gets this share of its updates, warm-up and validation interval.
  sample: Train on at most so many pairs, and monolingual lines, of each corpus.
  sample_held_out: With `sample`, use only the first so many sentences of each validation and test set.
  rehearsal: Cuts every training and held-out set short. `configs/rehearsal.yaml` sets it.
  train_baseline: Whether Table 1 has a Transformer on distilled text. Without it, speed-ups are over the teacher.
  device: "`cpu`, `cuda`, or `auto`: `cuda` on a cluster, and elsewhere if there is a GPU."
  tokens_per_device: A larger batch is added up from parts. Lower it if memory runs out.
  save_minutes: The longest time between two checkpoints, up to 30.
  bfloat16: Train in it where the device can, in place of fp16 on a GPU or fp32 on a CPU.
  stop_collapsed: A run fails if its validation BLEU stays near 0 long after its warm-up.
  check: On a cluster or a GPU, first run a study of a few updates there, once.
  gpus: How many GPUs the study takes.
  cluster: What jobs ask SLURM for. null leaves a choice to SLURM.
  comet: A COMET model's Hub name, or the path of its `.ckpt` file.
  examples: Test sentences of each model that the scores and the report quote. With null, that is 5 of a shipped corpus and none of your own.
  artifacts: The directions that feed each of the paper's tables and figures.
  ablations: What Tables 2-5 and the figures compare.
  plugins: Python files of your own, which add base models, MLM strategies, losses or decoding rules.
  variants: Systems with settings of their own, by name.
  tables: Tables of any systems, by name. null leaves one out.
  distilled: By direction, your own distilled text in place of a teacher's.
  pretrained: By direction, a teacher that needs no training.
  distillation: How the students' text is made.
  decoding: What the validation set chooses from, and how the tables decode.
  timing: How speeds are measured.
  credits: By corpus, its domain, source and terms, as Markdown for its models' cards.
  own_corpus: What a corpus with `train` files gets, unless it says otherwise.
  corpora: By name. `defaults/corpora.yaml` has the shipped ones.
  presets: Model sizes and training budgets, by name. `defaults/presets.yaml` has the shipped ones.
Rehearsal:
  updates: The most of each training.
  sentences: The most of each validation and test set.
Gpus:
  per_job: The most that one training takes, all on one node.
  total: The most in use at once. null is no limit.
  stand_ins: For tests. Jobs are granted devices, but hide them from torch.
  jobs_each: Without a cluster, how many jobs may share a GPU. A small model leaves most of one idle.
Cluster:
  account: SLURM's account.
  partition: SLURM's partition.
  max_hours: The longest job that the site allows.
  gpu_partition: For the jobs that need a GPU, if it is another.
  gpu_type: Such as `a100`.
  gres: Ask for GPUs by `--gres=gpu:N`, where the site takes no `--gpus=N`.
  qos: SLURM's quality of service.
  scratch: A folder that all nodes share. `work/` becomes a link to it.
Artifacts:
  table1: BLEU and speed. A list takes directions, `all`, `first`, and `reverse` for the first one turned round. null leaves it out.
  table2: N and K.
  table3: The MLM strategies.
  table4: What the MLM half adds.
  table5: Training on raw text.
  figure2: BLEU over alpha and delta.
  figure3: BLEU by source length.
Ablations:
  base_model: Of Tables 2-5 and Figure 3.
  layers: Table 2's pairs of N and K.
  strategies: Table 3's.
  swept: Figure 2's base models.
  length_edges: Where Figure 3's bins start, in source subwords. null takes quintiles.
  raw: Train the runs of Tables 2-4 and both figures on raw text, like Table 5's.
  seeds: Of Tables 2, 3 and 5, which need runs of their own. null takes the study's.
  figure2_rows: More rows for that figure, by the names that a table takes.
  figure3_rows: The same for Figure 3.
Teaching:
  beam: The teacher's.
  max_failed: If a greater share of its lines is empty or unfinished, no student trains.
  monolingual_share: The share of the students' training lines that comes from monolingual text. null takes every line once.
  stand_in_share: Of the lines, given again to teach copying numbers, addresses and placeholders. null is 0.04 for an own corpus in SentencePiece, and else 0.
  noise: Noise in the students' sources. null is none.
  inherit: Distilled students start from their teacher's weights, [where they fit](student.md#starting-from-the-teacher).
Noise:
  copies: Of each line, each with noise of its own.
  names: The chance that a copy's names become made-up ones, on both sides.
  plain_letters: The chance that it loses its diacritics.
  typo: The chance that it gets a typo.
  no_last_stop: The chance that both sides lose their last stop.
  lower_case: The chance that it is in lower case.
  title_case: The chance that each word has a capital.
  short_lines: Pairs of one or two words, taken from the text, are added for this share of the lines.
DecodingSettings:
  mask_by: "`alpha` masks by a threshold of confidence, and `delta` a fixed share of each sentence."
  alphas: The validation set chooses one.
  deltas: The same for delta.
  searches: "By base model, the options of its search to try, such as `{ctc: {blank_penalty: [0, 1]}}`."
  length_beam: m, the lengths that NPD tries.
  ranker: Who picks NPD's best candidate, the `model` or its `teacher`.
  beam: Of the Transformers.
  length_penalties: The validation set chooses each Transformer's. Changing them distils and trains the students again.
Timing:
  sentences: Spread evenly over the test set.
  batch: Of the batched speeds. All others are at batch size 1.
  other_batches: The int8 engines try these too on the validation set, and take the quickest.
  batch_sizes: Also time every system at each of these, for the figure `batches`.
  warmup: Batches that torch translates before the clock starts.
  threads: The cores that each system gets.
  idle_only: Give no figure if other work takes those cores.
Variant:
  base_model: Start from this base model with the preset's settings, or from `transformer`.
  like: Start from another row, with its settings and its decoding.
  parent: Start from another row or a model folder, with its weights too.
  translations: Another system's of the test set, in place of a run. A list has a file for each seed, and a mapping one for each direction.
  tokenized: Whether those are in the corpus's Moses tokens. Unless it is set, what looks like tokens is refused.
  network: Changes to the network.
  training: Changes to the training.
  settings: "The base model's own, such as `{vertices: 8}`."
  raw: Train without distillation.
  seeds: In place of the study's.
  vocabulary: Its own subwords, learnt from the corpus, or those of a model folder or a SentencePiece file.
  decoding: Changes to the decoding that the validation set chose. They train nothing.
  sweep: "Values to try, by keys such as `training.learning_rate`. The validation set chooses one combination."
  label: The row's text.
  latex_label: Its form in LaTeX.
Decoding:
  search: "Options of the base model's search, such as `{path: viterbi}`."
  alpha: Mask the tokens that are less sure than this.
  delta: Mask this share of each sentence's least sure tokens.
  renew_all: Predict the unmasked tokens again too.
  passes: Of renewal. 0 leaves the draft. Alpha is always tuned with the model's default number.
  rule: "A decoding rule: `remove_repeats`, or a plug-in's."
  rule_options: Its settings.
  length: "`oracle` decodes at the reference's length, which no real system knows."
  length_beam: How many lengths to try.
  ranker: Whether the `model` or its `teacher` picks one.
  length_weight: How much each length's log-probability counts when the model picks one.
  shortlist: Predict among each source's likely words.
  split_sentences: Translate a line sentence by sentence. This is the default for every model folder.
  protect: Numbers, addresses and placeholders pass as stand-ins.
  tidy: Capitals, title case, and quotes or a dash around a sentence, are taken off for the network.
  beam: A Transformer's.
  length_penalty: On `ctranslate2`, the beam ranks by log P / length ^ this.
  engine: "`torch`, or `native` for int8. For a Transformer, `torch` is timed in fairseq, and `ctranslate2` is int8 on a CPU."
Comparison:
  title: Of its caption.
  rows: Each a variant, `teacher`, `transformer`, a base model, or `<base model>+renewnat`.
  baseline: The row that the others are tested against.
  like: One of the paper's tables, such as `table2`, whose rows it takes in place of `rows` and `baseline`.
  split: With `valid`, the rows are scored on the validation set, and the test set is not translated.
  directions: As under `artifacts`.
  timed: Also give each row's speed, and the figure `speed-<name>`.
  noise: Also score the rows on the test set as people might type it, in `noise-<name>`.
  columns: Those to show. The CSV file keeps all.
Distilled:
  source: The file of the sources.
  target: The file of their translations.
  tokenized: Whether they are Moses tokens, with or without `@@`, or SentencePiece's pieces.
  data_bin: In place of those three, a folder from `fairseq-preprocess`, whose training pairs are taken.
Pretrained:
  model: A folder, fairseq's `.pt` file, or else a name on the Hugging Face Hub.
  revision: Of a Hub model, a branch, a tag or a commit.
  codes: Its own names for the languages, where a refusal asks for them.
  dictionaries: The folder with a fairseq checkpoint's `dict.<language>.txt`. By default the corpus's `data_bin`, or else the checkpoint's folder.
Corpus:
  languages: Two codes, such as `de` and `pt_BR`.
  data_bin: A folder from `fairseq-preprocess`. It fills in `train`, `valid`, `test`, `segmented`, `subwords` and `moses`.
  train: Your own sources of pairs.
  valid: The same for validation. Without them, sentences are held out of training.
  test: The same for the test set.
  more_tests: Further test sets, by name. Each becomes a column.
  monolingual: By language, files of sentences without a translation, for the teacher.
  split: How sentences are held out.
  drop_overlap: Training pairs that share a sentence with the validation or the test set leave.
  raw_text: false if `train` is distilled already. null tells by the files under `distilled`.
  max_dropped: If cleaning drops a greater share of the training pairs, the workflow stops.
  max_ratio: Drops a raw training pair if one side has over so many times the other's subwords. null drops none.
  max_length: Subwords a side. Longer training pairs are dropped.
  tokenizers: By language, sacreBLEU's tokenizer in place of the one that suits it.
  subwords: The joint vocabulary.
  moses: Moses' tokenizing and cleaning, which goes with `subword-nmt`.
  tokenized: Its files hold Moses tokens already. Without `moses`, they are detokenized as they are read.
  segmented: Its files hold subwords already.
  codes: The BPE codes of a `data_bin`, with which its models translate raw text. Adding them trains nothing.
  preset: The name of its models' sizes and budgets.
  files: Of a published corpus in plain files, their addresses.
  archives: Of a published corpus in archives, their addresses by name.
  members: The files in those archives.
  generator: Of the generated corpus.
Source:
  files: One table, workbook, TMX file or archive, or two aligned text files. Paths or addresses.
  format: In place of what the file's name tells. For `data_bin`, the file is a folder and a split, such as `data-bin/train`.
  columns: By language, a column's name, or its number from 1.
  encoding: Such as `utf-16` or `cp1252`.
  quotes: Whether quotes around a TSV's cells are `text` or `wrapping`. Without it, quotes that a spreadsheet may have written are removed.
  trusted: Read it even if it looks wrong.
Monolingual:
  file: A path or an address, with a sentence on each line.
  sha256: Of a file at an address.
  encoding: Such as `utf-16` or `cp1252`.
  trusted: Read it even if it looks wrong.
Split:
  seed: Of the draw.
  valid: Source sentences, but at most a tenth of them.
  test: The same for the test set.
  by: The source language. null is the first, unless the study only translates into it.
Subwords:
  kind: "`sentencepiece` or `subword-nmt`."
  size: Symbols for the first, of which 262 are bytes and specials, and merges for the second. For SentencePiece, `auto` takes one for each word that occurs five times, from 1,000 to 32,000.
Moses:
  normalize_punctuation: By Moses' script.
  strip_diacritics: From Romanian.
  split_hyphens: As `@-@`.
  case: "`keep`, `lower` or `truecase`."
  max_words: A side, in training.
  max_ratio: Drops a pair if one side has over so many times the other's words.
Segmented:
  codes: subword-nmt's merges. Only a model that translates raw text needs them.
  dictionary: fairseq's, of both languages.
Files:
  train: By language, its download.
  valid: The same for validation.
  test: The same for the test set.
Download:
  url: Its address.
  sha256: null if none is published. The report then shows the one seen.
Members:
  train: Aligned files in the archives.
  valid: The same for validation.
  test: The same for the test set.
  valid_every: In place of `valid`, hold out every so-manyth training pair.
  train_pairs: The training pairs expected after cleaning, within 1%, or null.
Member:
  archive: Its name under `archives`.
  names: By language, the file's name in it.
  format: "`text`, `sgml`, `ted` or `ted_xml`."
  lines: The sentences expected, or null.
Generator:
  seed: Of its sentences.
  train: Pairs.
  valid: Pairs.
  test: Pairs.
  second_clause: The share of the sentences that have one.
  detail: Scales the chances of an adjective, a time and a place.
Preset:
  teacher: fairseq's Transformer, trained on the raw text.
  baseline: A Transformer on the distilled text. It has a `network` and a `training`.
  nat: The NAT models.
Transformer:
  network: Its sizes.
  training: Its schedule.
Teacher:
  network: Its sizes.
  training: Its schedule.
  seed: One teacher serves all seeds of the students.
  min_bleu: Below this validation score, its students do not train. Or one for each direction, and for any `other`.
  min_bleu_tokenized: Whether that is the tables' tokenized BLEU, or sacreBLEU.
  shards: Jobs that share the distillation. Changing it distils again.
Nat:
  network: Their sizes.
  training: Their schedule.
  npd_length_weights: The values of `length_weight` that the validation set chooses from, for NPD. Changing them trains nothing.
  by_base_model: By base model, changes to `network`, `training` and `settings`.
Overrides:
  network: Changes to the network.
  training: Changes to the training.
  settings: The base model's own.
NatNetwork:
  encoder_layers: Of the encoder.
  decoder_layers: N.
  width: Of the states.
  feed_forward: The width inside each feed-forward layer.
  heads: Of attention.
  norm: LayerNorm before (`pre`) or after (`post`) each sublayer.
  dropout: Its rate.
  renew_layers: K. The base models have 0. This and the keys below are the NAT models' only.
  copy_function: Eq. 4, as `uniform`, `soft` or `attention`.
  copy_temperature: Of the soft copy.
  positions_every_layer: Add the positions again before each draft layer.
  max_length_offset: The length classifier covers T - S within plus or minus this. In the authors' form only DSLP predicts such an offset.
  upsampling: CTC's draft positions for each source subword.
  starting_positions: "`sinusoidal` or `random`. They are learnt from there."
  form: "`authors`, `scaled` or `source_scaled`: see [the forms](method.md#the-forms). `authors` also sets `norm`, `copy_function`, `positions_every_layer` and `starting_positions`, unless you give them beside it."
NatTraining:
  sampled_softmax: Train each batch against its own tokens and so many random others, not the whole vocabulary. Decoding uses all.
  updates: The budget. With 0, a variant is its `parent` as it is.
  batch_tokens: Of the longer side, padding included.
  learning_rate: The peak, reached after the warm-up.
  warmup: In updates.
  schedule: After it the rate falls, `linear` to 0 or as `inverse_sqrt`.
  optimizer: "`adamw`, `fairseq_adam` (the authors'), or `muon` for the matrices."
  adam_betas: Adam's two.
  adam_eps: Adam's epsilon.
  weight_decay: Decoupled, as in AdamW.
  clip_norm: Of the gradient. 0 does not clip.
  label_smoothing: Of the word losses.
  validate_every: Updates between two checkpoints.
  average_best: Checkpoints, by validation BLEU.
  patience: Finish after so many validations without a better score. null never does.
  length_weight: Of the length loss in Eq. 11. This and the keys below are the NAT models' only.
  glancing: GLAT's lambda, at the first and the last update.
  validation_alpha: The threshold while checkpoints are compared.
  validation_tokenized: Whether checkpoints are compared by tokenized BLEU, or else by sacreBLEU.
  rank_by: Whether the `renewed` output ranks the checkpoints, or the `better` of that and the draft.
  strategy: How the renewing layers train. One of Table 3's, or a plug-in's.
  mixed_share: Of visible tokens, those that `mixed_tokens` takes from the draft.
  cmlmc_share: The same for `cmlmc`.
  strategy_options: The settings of a plug-in's strategy.
  draft_loss: "A loss in place of the base model's own: `oaxe`, or a plug-in's."
  draft_loss_options: "Its settings, such as `{margin: 0.1}`."
