# Every setting, with its default. As shipped: the demo study, which needs no download.
# An overlay (--configfile) merges into this file: mappings merge, lists replace.

study: demo # results go to results/<study>/
directions: [generated.de-en] # <corpus>.<source>-<target>
base_models: [vanilla, glat, glat_dslp] # with and without RenewNAT; also ctc, dat, and cmlm alone
seeds: [1] # of the students; tables give their mean and deviation
mirror: null # a folder to look in before downloading, as <mirror>/<corpus>/<file name>
scale: 1 # every training gets this share of its updates, warm-up and validation interval
sample: null # train on at most so many pairs, and monolingual lines, of each corpus
rehearsal: null # {updates, sentences}: the most of each training, and of each held-out set
train_baseline: true # Table 1's Transformer w/ KD. Without it, speed-ups are over the teacher.
comet: null # a COMET model's Hub name, or the path of its .ckpt file
examples: 5 # test sentences of each model that the scores and the report quote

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
  figure2_rows: [] # more rows for that figure, by the names that `tables` takes
  figure3_rows: []

# Your own methods, runs with settings of their own, and tables of any runs: see docs/extending.md.
plugins: [] # Python files of your own, which add base models or MLM strategies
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
  warmup: 5 # batches that torch translates before the clock starts
  threads: 2 # the cores that each system gets. The int8 engines share them out as suits each best.
  idle_only: true # give no figure if other work takes those cores

credits: # by corpus: its domain, source and terms, as Markdown for its models' cards
  generated: Its sentences come from a small grammar, so the model is of no use for real text.
  multi30k: >-
    Multi30k (Elliott, Frank, Sima'an and Specia, 2016) describes photographs of everyday scenes,
    in one short sentence each. It is for non-commercial research and education only, and so is
    this model.
  wmt14: WMT14 (Bojar et al., 2014) has parliamentary, news and web text, each on its own terms.
  wmt16: WMT16 (Bojar et al., 2016) has parliamentary and news text, each on its own terms.
  iwslt14: IWSLT14 (Cettolo et al., 2014) has TED talks, under CC BY-NC-ND 3.0.
  iwslt15: >-
    IWSLT15 (Cettolo et al., 2015), as prepared by Luong and Manning (2015), has TED talks, under
    CC BY-NC-ND 3.0.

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

corpora:
  generated: # sentences from a small grammar: a check of the pipeline, not of the method
    languages: [de, en]
    generator: {seed: 1, train: 8000, valid: 100, test: 200, second_clause: 0, detail: 0.5}
    subwords: {kind: sentencepiece, size: 1200} # a joint BPE; 262 symbols are bytes and specials
    max_length: 64 # subwords a side; longer training pairs are dropped
    preset: tiny
  multi30k: # Elliott, Frank, Sima'an and Specia (2016); for non-commercial research and education
    languages: [de, en]
    files:
      train:
        de:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.de.gz
          sha256: 726e39b2fa9eb9ffb6dc763fb35a179f80fae06ffc5d28b6ace5faa883de28a6
        en:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.en.gz
          sha256: d79cfa999dd4c51d2cb42499b6796d5a882c3a8a961923c25a898c90f8bbd56f
      valid:
        de:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.de.gz
          sha256: f0cba2f995189cf5770f29a8a9a537a3ad3f51657ad873405082ff6863a5e75a
        en:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.en.gz
          sha256: 14f7d25ddd868909a9213e361768460edcacdd6ab9d1e77b92560dc10c10dc28
      test:
        de:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2016_flickr.de.gz
          sha256: 9204244e408ccb38d2a55cfcd344df15005fc42a07a6e55ca6c52b6ababb8cc8
        en:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2016_flickr.en.gz
          sha256: 611d361c6334bc7246101d48097c13cf5c4413c5befc793cc629934359d532d9
    subwords: {kind: sentencepiece, size: 4000}
    max_length: 128
    preset: small
  wmt14: # Bojar et al. (2014), prepared as by Vaswani et al. (2017)
    languages: [de, en]
    archives:
      europarl:
        url: https://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz
        sha256: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7
      commoncrawl:
        url: https://www.statmt.org/wmt13/training-parallel-commoncrawl.tgz
        sha256: c7a74e2ea01ac6c920123108627e35278d4ccb5701e15428ffa34de86fa3a9e5
      news:
        url: https://www.statmt.org/wmt14/training-parallel-nc-v9.tgz
        sha256: cb8953f292298e6877ae433c98912b927cb0766b303f4540512ddd286c748485
      dev: &wmt_dev
        url: https://data.statmt.org/wmt19/translation-task/dev.tgz
        sha256: 7a7deccf82ebb05ba508dba5eb21356492224e8f630ec4f992132b029b4b25e7
    members: # format: text, sgml, ted or ted_xml. lines: the sentences expected, or null.
      train:
        - archive: europarl
          names: {de: training/europarl-v7.de-en.de, en: training/europarl-v7.de-en.en}
          format: text
          lines: 1920209
        - archive: commoncrawl
          names: {de: commoncrawl.de-en.de, en: commoncrawl.de-en.en}
          format: text
          lines: 2399123
        - archive: news
          names: {de: training/news-commentary-v9.de-en.de, en: training/news-commentary-v9.de-en.en}
          format: text
          lines: 201288
      valid:
        - archive: dev
          names: {de: dev/newstest2013.de, en: dev/newstest2013.en}
          format: text
          lines: 3000
      test:
        - archive: dev
          names: {de: dev/newstest2014-deen-src.de.sgm, en: dev/newstest2014-deen-ref.en.sgm}
          format: sgml
          lines: 3003
    moses: &moses
      normalize_punctuation: false
      strip_diacritics: false # from Romanian
      split_hyphens: true # as @-@
      case: keep # keep, lower or truecase
      max_words: 80 # a side, in training
      max_ratio: null # of the two sides' lengths
    subwords: {kind: subword-nmt, size: 32000} # merges
    max_length: 256
    preset: wmt14
  wmt16: # Bojar et al. (2016), prepared as by Sennrich et al. (2016), but with 40,000 merges for 89,500
    languages: [en, ro]
    archives:
      europarl:
        url: https://data.statmt.org/wmt16/translation-task/training-parallel-ep-v8.tgz
        sha256: 8917bd3bef3bc894c8519ca1f8a4c7c330aad08a1263655a9d99ee13d532e3c7
      setimes:
        url: https://object.pouta.csc.fi/OPUS-SETIMES/v2/moses/en-ro.txt.zip
        sha256: null # none is published; the report shows the one seen
      dev: *wmt_dev
    members:
      train:
        - archive: europarl
          names:
            en: training-parallel-ep-v8/europarl-v8.ro-en.en
            ro: training-parallel-ep-v8/europarl-v8.ro-en.ro
          format: text
          lines: null
        - archive: setimes
          names: {en: SETIMES.en-ro.en, ro: SETIMES.en-ro.ro}
          format: text
          lines: 213047
      valid:
        - archive: dev
          names: {en: dev/newsdev2016-roen-ref.en.sgm, ro: dev/newsdev2016-roen-src.ro.sgm}
          format: sgml
          lines: 1999
      test:
        - archive: dev
          names: {en: dev/newstest2016-roen-ref.en.sgm, ro: dev/newstest2016-roen-src.ro.sgm}
          format: sgml
          lines: 1999
    moses: {<<: *moses, normalize_punctuation: true, strip_diacritics: true, case: truecase}
    subwords: {kind: subword-nmt, size: 40000}
    max_length: 256
    preset: wmt16
  iwslt14: # Cettolo et al. (2014); CC BY-NC-ND 3.0
    languages: [de, en]
    archives:
      ted: {url: "https://dl.fbaipublicfiles.com/fairseq/data/iwslt14/de-en.tgz", sha256: null}
    members:
      train:
        - archive: ted
          names: {de: de-en/train.tags.de-en.de, en: de-en/train.tags.de-en.en}
          format: ted
          lines: null
      valid: []
      valid_every: 23 # holds out every 23rd cleaned training pair
      test:
        - archive: ted
          names: {de: de-en/IWSLT14.TED.dev2010.de-en.de.xml, en: de-en/IWSLT14.TED.dev2010.de-en.en.xml}
          format: ted_xml
          lines: 887
        - archive: ted
          names: {de: de-en/IWSLT14.TEDX.dev2012.de-en.de.xml, en: de-en/IWSLT14.TEDX.dev2012.de-en.en.xml}
          format: ted_xml
          lines: 1165
        - archive: ted
          names: {de: de-en/IWSLT14.TED.tst2010.de-en.de.xml, en: de-en/IWSLT14.TED.tst2010.de-en.en.xml}
          format: ted_xml
          lines: 1565
        - archive: ted
          names: {de: de-en/IWSLT14.TED.tst2011.de-en.de.xml, en: de-en/IWSLT14.TED.tst2011.de-en.en.xml}
          format: ted_xml
          lines: 1433
        - archive: ted
          names: {de: de-en/IWSLT14.TED.tst2012.de-en.de.xml, en: de-en/IWSLT14.TED.tst2012.de-en.en.xml}
          format: ted_xml
          lines: 1700
    moses: {<<: *moses, split_hyphens: false, case: lower, max_words: 50, max_ratio: 1.5}
    subwords: {kind: subword-nmt, size: 10000}
    max_length: 256
    preset: iwslt14
  iwslt15: # Cettolo et al. (2015), as prepared by Luong and Manning (2015); CC BY-NC-ND 3.0
    languages: [en, vi]
    archives:
      train:
        url: https://raw.githubusercontent.com/stefan-it/nmt-en-vi/93193ddf269449c98495e3455b2bb261b4851234/data/train-en-vi.tgz
        sha256: null
      valid:
        url: https://raw.githubusercontent.com/stefan-it/nmt-en-vi/93193ddf269449c98495e3455b2bb261b4851234/data/dev-2012-en-vi.tgz
        sha256: 04a0b7ce677cea8ad9dac65bca9492db8183dcfefa458f820597dc46d7486dad
      test:
        url: https://raw.githubusercontent.com/stefan-it/nmt-en-vi/93193ddf269449c98495e3455b2bb261b4851234/data/test-2013-en-vi.tgz
        sha256: 0bbf7cc1ddc4bed68946b005edf9471478445e7994586a277ad4a4b0bb24caa4
    members:
      train: [{archive: train, names: {en: train.en, vi: train.vi}, format: text, lines: null}]
      valid: [{archive: valid, names: {en: tst2012.en, vi: tst2012.vi}, format: text, lines: 1553}]
      test: [{archive: test, names: {en: tst2013.en, vi: tst2013.vi}, format: text, lines: 1268}]
    tokenized: true # its files hold Moses tokens already, and BLEU is on those
    moses: {<<: *moses, split_hyphens: false}
    subwords: {kind: subword-nmt, size: 6000}
    max_length: 128
    preset: iwslt14

presets: # model sizes and training budgets; each corpus names one
  tiny: # under a minute a model on one core
    teacher: # fairseq's Transformer, trained on the raw text
      seed: 1
      min_bleu: 30 # below this validation score, its students do not train; or one for each direction
      min_bleu_tokenized: false # whether that is the tables' tokenized BLEU, or sacreBLEU
      shards: 2 # jobs that share the distillation; changing it distills again
      network: &tiny_network
        encoder_layers: 2
        decoder_layers: 2
        width: 64
        feed_forward: 128
        heads: 4
        norm: pre # LayerNorm before (pre) or after (post) each sublayer
        dropout: 0
      training: &tiny_training
        updates: 280
        batch_tokens: 400 # of the longer side, padding included
        learning_rate: 0.015 # the peak, reached after the warm-up
        warmup: 20
        schedule: linear # then it falls: linear (to 0) or inverse_sqrt
        adam_betas: [0.9, 0.98]
        adam_eps: 1.0e-6
        weight_decay: 0.01
        clip_norm: 1 # 0 does not clip
        label_smoothing: 0.1
        validate_every: 40 # updates between checkpoints
        average_best: 2 # checkpoints, by validation BLEU
        optimizer: muon # for the matrices, or adamw for all
        patience: null # finish after so many validations without a better score; null never does
    baseline: # the same architecture, trained on the distilled text
      network: *tiny_network
      training: *tiny_training
    nat:
      network:
        <<: *tiny_network
        heads: 2
        decoder_layers: 6 # N
        renew_layers: 2 # K; the base models have 0
        copy_function: soft # Eq. 4: uniform, soft or attention
        copy_temperature: 0.3 # of the soft copy
        positions_every_layer: false # add the positions again before each draft layer
        max_length_offset: 8 # the length classifier covers T - S within plus or minus this
        upsampling: 2 # CTC's draft positions for each source subword
        starting_positions: sinusoidal # or random; they are learnt from there
        form: scaled # or authors: what is scaled, copied and dropped out. See docs/method.md.
      training:
        <<: *tiny_training
        updates: 300
        validate_every: 150
        average_best: 1
        length_weight: 0.3 # of the length loss in Eq. 11
        glancing: [0.5, 0.3] # GLAT's lambda, at the first and the last update
        validation_alpha: 0.7 # the threshold while checkpoints are compared
        strategy: target_tokens # how the MLM half trains: one of ablations.strategies
        mixed_share: 0.5 # of visible tokens that mixed_tokens takes from the draft
        cmlmc_share: 0.3 # the same for cmlmc
        strategy_options: {} # the settings of a plug-in's strategy
      by_base_model: {} # any overrides, such as {dat: {training: {}, settings: {vertices: 8}}}

  small: # 14 to 40 minutes a model on one core
    teacher:
      seed: 1
      min_bleu: 25
      shards: 2
      network: &small_network
        encoder_layers: 3
        decoder_layers: 2
        width: 128
        feed_forward: 256
        heads: 4
        norm: pre
        dropout: 0.1
      training: &small_training
        updates: 3880
        batch_tokens: 1440 # about 1,200 target tokens
        learning_rate: 0.004
        warmup: 300
        schedule: inverse_sqrt
        adam_betas: [0.9, 0.98]
        adam_eps: 1.0e-8
        weight_decay: 0
        clip_norm: 1
        label_smoothing: 0.1
        validate_every: 200
        average_best: 5
    baseline:
      network: *small_network
      training: *small_training
    nat:
      network:
        <<: *small_network
        decoder_layers: 6
        renew_layers: 2
        copy_function: soft
        copy_temperature: 0.3
        positions_every_layer: false
        max_length_offset: 32
      training:
        <<: *small_training
        updates: 2000
        learning_rate: 0.003
        schedule: linear
        adam_eps: 1.0e-6
        weight_decay: 0.01
        label_smoothing: 0
        validate_every: 100
        length_weight: 0.1
        glancing: [0.5, 0.3]
        validation_alpha: 0.7

  student: # a model to deploy, trained on a CPU: see docs/student.md
    teacher:
      seed: 1
      min_bleu: 5
      shards: 2
      network: {<<: *small_network, encoder_layers: 4, width: 192, feed_forward: 384, dropout: 0.2}
      training: &student_training
        <<: *small_training
        optimizer: muon
        schedule: linear
        updates: 4400
        batch_tokens: 2000
        learning_rate: 0.005
        warmup: 200
        weight_decay: 0.1
        validate_every: 400
        average_best: 3
    baseline:
      network: &student_network {<<: *small_network, encoder_layers: 4, dropout: 0}
      training: &distilled_training
        <<: *student_training
        updates: 6700
        batch_tokens: 1440
        learning_rate: 0.008
        weight_decay: 0.03
        validate_every: 1000
        average_best: 1
    nat:
      network: &one_pass_network
        <<: *student_network
        renew_layers: 0
        copy_function: soft
        copy_temperature: 0.3
        positions_every_layer: false
        max_length_offset: 32
        starting_positions: sinusoidal
      training: &one_pass_training
        <<: *distilled_training
        updates: 4000
        learning_rate: 0.012
        label_smoothing: 0
        length_weight: 0.1
        glancing: [0, 0]
        validation_alpha: 0.7

  student_gpu: # the same recipe for a million pairs or more. Its sizes are untried guesses.
    teacher:
      seed: 1
      min_bleu: 5
      shards: 8
      network: {<<: *small_network, encoder_layers: 6, decoder_layers: 3, width: 512, feed_forward: 2048, heads: 8}
      training: &gpu_training
        {<<: *student_training, updates: 40000, batch_tokens: 16000, learning_rate: 0.002, warmup: 1000, validate_every: 2000}
    baseline:
      network: &gpu_network {<<: *student_network, encoder_layers: 8, width: 256, feed_forward: 1024}
      training: *gpu_training
    nat:
      network: {<<: [*gpu_network, *one_pass_network], decoder_layers: 3}
      training: {<<: [*gpu_training, *one_pass_training], label_smoothing: 0}

  # The paper's. It gives no schedule for its Transformers: their optimizers follow fairseq's recipes.
  # Each floor is about 4 BLEU under a published Transformer's score: see docs/method.md.
  wmt14:
    teacher: # Transformer big
      seed: 1
      min_bleu: {wmt14.en-de: 23.5, wmt14.de-en: 27, other: 20}
      min_bleu_tokenized: true
      shards: 32
      network:
        <<: &base_network
          encoder_layers: 6
          decoder_layers: 6
          width: 512
          feed_forward: 2048
          heads: 8
          norm: post
          dropout: 0.1
        width: 1024
        feed_forward: 4096
        heads: 16
        dropout: 0.3
      training: &wmt_training
        updates: 300000
        batch_tokens: 64000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas: [0.9, 0.98]
        adam_eps: 1.0e-8
        weight_decay: 0
        clip_norm: 0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
    baseline:
      network: *base_network
      training: *wmt_training
    nat: &wmt_nat
      network: &nat_network
        <<: *base_network
        renew_layers: 2
        copy_function: attention
        copy_temperature: 0.3
        positions_every_layer: true
        max_length_offset: 128
        form: authors
      training: &nat_training
        <<: *wmt_training
        adam_eps: 1.0e-6
        weight_decay: 0.01
        clip_norm: 5
        length_weight: 0.05
        glancing: [0.5, 0.3]
        validation_alpha: 0.7
      by_base_model: # as in the authors' commands
        glat: {training: {adam_betas: [0.9, 0.999]}}
        glat_dslp: {training: {warmup: 10000, clip_norm: 2, length_weight: 0.1}}

  wmt16:
    teacher:
      seed: 1
      min_bleu: {wmt16.en-ro: 29.5, wmt16.ro-en: 30, other: 20}
      min_bleu_tokenized: true
      shards: 8
      network: &regularized_network {<<: *base_network, dropout: 0.3}
      training: *wmt_training
    baseline:
      network: *regularized_network
      training: *wmt_training
    nat:
      <<: *wmt_nat
      network: {<<: *nat_network, dropout: 0.3}

  iwslt14:
    teacher:
      seed: 1
      min_bleu: {iwslt14.de-en: 30.5, other: 20}
      min_bleu_tokenized: true
      shards: 4
      network: *regularized_network
      training: &iwslt_training {<<: *wmt_training, batch_tokens: 8000, weight_decay: 0.0001}
    baseline:
      network: *regularized_network
      training: *iwslt_training
    nat:
      <<: *wmt_nat
      network: &iwslt_network {<<: *nat_network, feed_forward: 1024, dropout: 0.3}
      training: {<<: *nat_training, batch_tokens: 8000, glancing: [0.5, 0.5]}

  own: # IWSLT's size, with a shorter budget that can be raised later
    teacher:
      seed: 1
      min_bleu: 5
      shards: 4
      network: &own_network {<<: *regularized_network, feed_forward: 1024}
      training: &own_training {<<: *iwslt_training, updates: 30000}
    baseline:
      network: *own_network
      training: *own_training
    nat:
      <<: *wmt_nat
      network: *iwslt_network
      training: {<<: *nat_training, updates: 60000, batch_tokens: 8000, glancing: [0.5, 0.5]}
