# yaml-language-server: $schema=defaults/schema.json
# The settings that people change. As shipped: the demo study, which needs no download.
# defaults/ has the corpora and the presets, and docs/settings.md every key.
# An overlay (--configfile) merges into this file: mappings merge, lists replace.

study: demo # results go to results/<study>/
directions: [generated.de-en] # <corpus>.<source>-<target>
base_models: [vanilla, glat, glat_dslp] # with and without RenewNAT; also ctc, dat, and cmlm alone
seeds: [1] # of the students; tables give their mean and deviation
mirror: null # a folder to look in before downloading, as <mirror>/<corpus>/<file name>
scale: 1 # every training gets this share of its updates, warm-up and validation interval
sample: null # train on at most so many pairs, and monolingual lines, of each corpus
sample_held_out: null # with sample: use only the first so many sentences of each validation and test set
rehearsal: null # {updates, sentences}: the most of each training, and of each held-out set
train_baseline: true # Table 1's Transformer w/ KD. Without it, speed-ups are over the teacher.
comet: null # a COMET model's Hub name, or the path of its .ckpt file
examples: null # test sentences that the report quotes. null: 5 of a public corpus, 0 of your own

# The machines. None of these settings retrains anything.
device: auto # cpu, cuda or auto, which is cuda on a cluster, and elsewhere if there is a GPU
tokens_per_device: 8192 # a larger batch is accumulated from parts; lower it if memory runs out
save_minutes: 30 # the longest time between two checkpoints
bfloat16: false # train in it where the device can, in place of fp16 on a GPU or fp32 on a CPU
stop_collapsed: true # a run fails if its validation BLEU stays near 0 long after its warm-up
check: true # on a cluster or a GPU, first run a study of a few updates there, once
gpus:
  per_job: 1 # the most that one training takes, all on one node
  total: null # the most in use at once; null is no limit
  jobs_each: 1 # without a cluster, how many jobs may share a GPU
  stand_ins: false # for tests: jobs are granted devices, but hide them from torch
cluster: # for --profile profiles/slurm. null leaves the choice to SLURM.
  account: null
  partition: null
  max_hours: 24 # the longest job that the site allows
  gpu_partition: null # for the jobs that need a GPU, if it is another
  gpu_type: null # such as a100
  gres: false # ask for GPUs by --gres=gpu:N, where the site takes no --gpus=N
  qos: null
  scratch: null # a folder that all nodes share; work/ becomes a link to it

# The directions that feed each artifact; null leaves it out. Besides names, a list takes "all"
# (of directions), "first" (of them), and "reverse" (the first, the other way round).
artifacts:
  table1: [all]
  table2: [first]
  table3: [first]
  table4: [first]
  table5: [reverse, first]
  figure2: [first]
  figure3: [first]

ablations:
  base_model: glat # of Tables 2-5 and Figure 3
  layers: [[6, 2], [6, 3], [6, 4], [12, 4], [12, 6], [12, 8]] # Table 2's [N, K]
  strategies: [target_tokens, output_tokens, mixed_tokens, renew_completely, cmlmc] # Table 3's
  swept: [vanilla, glat] # Figure 2's base models
  length_edges: null # where Figure 3's bins start, in source subwords; null takes quintiles
  raw: false # true trains the runs of Tables 2-4 and both figures on raw text, like Table 5's
  seeds: null # of Tables 2, 3 and 5, which need runs of their own; null takes the study's
  figure2_rows: [] # more rows for that figure, by the names that `tables` takes
  figure3_rows: []

# Your own methods, runs with settings of their own, and tables of any runs: see docs/extending.md.
plugins: [] # Python files of your own, which add base models, strategies, losses or decoding rules
variants: {}
tables: {} # null in place of a table leaves it out

distilled: {} # your own distilled text in place of a teacher's: see docs/corpora.md
pretrained: {} # by direction, a teacher that needs no training: see docs/teachers.md
distillation:
  beam: 5
  max_failed: 0.5 # if a greater share of its lines is empty or unfinished, no student trains
  monolingual_share: null # of the students' training lines; null takes every line once
  # Of the lines, given again to teach copying numbers, addresses and placeholders.
  stand_in_share: null # null is 0.04 for an own corpus in SentencePiece, and else 0
  noise: null # each kind's chance in the students' sources: see configs/own-student.yaml
  inherit: false # whether students start from their teacher's weights: see docs/student.md

decoding: # but for the last, changing these retrains nothing
  mask_by: alpha # alpha: a confidence threshold. delta: a fixed share of each sentence.
  alphas: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1] # the validation set chooses one
  deltas: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
  searches: {} # the draft's options to try, before alpha, such as {ctc: {blank_penalty: [0, 1]}}
  length_beam: 5 # m, the lengths that NPD tries
  ranker: model # who picks NPD's best candidate: model, or teacher (of distilled runs)
  beam: 5 # of the autoregressive models
  length_penalties: [1] # the validation set chooses each one's. A teacher's changes what it teaches.

timing:
  sentences: 100 # spread evenly over the test set
  batch: 32 # of the speed figure's second panel; all other speeds are at batch size 1
  other_batches: [] # the int8 engines try these too on the validation set, and take the quickest
  batch_sizes: [] # such as [1, 8, 64]: also time these, for a figure of speed against batch size
  warmup: 5 # batches that torch translates before the clock starts
  threads: 2 # the cores that each system gets. The int8 engines share them out as suits each best.
  idle_only: true # give no figure if other work takes those cores

own_corpus: # what a corpus with `train` files gets, unless it says otherwise: see docs/own-corpus.md
  valid: [] # files like train's. Without them, sentences are held out of training.
  test: []
  split:
    seed: 1
    valid: 2000 # source sentences, but at most a tenth of them
    test: 2000
    by: null # the source language; null is the first, unless the study only translates into it
  drop_overlap: true # training pairs that share a sentence with the validation or test set leave
  raw_text: null # false if train is distilled already; null tells by the files under `distilled`
  max_dropped: 0.2 # if cleaning drops a greater share of the training pairs, the workflow stops
  max_ratio: 9 # of the two sides' subwords
  tokenizers: {} # sacreBLEU's, by language, in place of the one that suits it; they pick checkpoints too
  subwords: {kind: sentencepiece, size: 8000}
  max_length: 256
  preset: own
