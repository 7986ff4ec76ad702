# Every setting, with its default. As shipped: the demo study, which needs no download.
# An overlay (--configfile) merges into this file: mappings merge, lists replace.

study: demo # results go to results/<study>/
directions: [generated.de-en] # <corpus>.<source>-<target>
base_models: [vanilla, glat, glat_dslp] # each trains with and without RenewNAT
seeds: [1] # of the students; Table 1 gives their mean
mirror: null # a folder to look in before downloading, as <mirror>/<corpus>/<file name>
device: auto # auto, cpu or cuda

distillation:
  beam: 5
  shards: 2 # jobs that share the training set

decoding: # changing these retrains nothing
  mask_by: alpha # alpha: a confidence threshold. delta: a fixed share of each sentence.
  alphas: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1] # the validation set chooses one
  deltas: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
  length_beam: 5 # m, the lengths that NPD tries
  ranker: model # who picks NPD's best candidate: model or teacher
  beam: 5 # of the autoregressive models

timing: # at batch size 1
  sentences: 100 # spread evenly over the test set
  warmup: 5 # sentences translated before the clock starts
  threads: 2

corpora:
  generated: # sentences from a small grammar: a check of the pipeline, not of the method
    languages: [de, en]
    generator: {seed: 1, train: 8000, valid: 200, test: 300}
    subwords: {kind: sentencepiece, size: 800} # a joint BPE; 262 symbols are bytes and specials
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

presets: # model sizes and training budgets; each corpus names one
  tiny: # about a minute a model on one core
    teacher: # fairseq's Transformer, trained on the raw text
      seed: 1
      min_bleu: 30 # below this validation sacreBLEU, its students do not train
      network: &tiny_network
        encoder_layers: 2
        decoder_layers: 2
        width: 64
        feed_forward: 128
        heads: 4
        norm: pre # LayerNorm before (pre) or after (post) each sublayer
        dropout: 0
      training: &tiny_training
        updates: 800
        batch_tokens: 600 # of the longer side, padding included
        learning_rate: 0.005 # the peak, reached after the warm-up
        warmup: 100
        schedule: linear # then it falls: linear (to 0) or inverse_sqrt
        adam_betas: [0.9, 0.98]
        adam_eps: 1.0e-6
        weight_decay: 0.01
        clip_norm: 1 # 0 does not clip
        label_smoothing: 0.1
        validate_every: 50 # updates between checkpoints
        average_best: 5 # checkpoints, by validation BLEU
    baseline: # the same architecture, trained on the distilled text
      network: *tiny_network
      training: *tiny_training
    nat:
      network:
        <<: *tiny_network
        decoder_layers: 6 # N
        renew_layers: 2 # K; the base models have 0
        copy_function: soft # Eq. 4: uniform, soft or attention
        copy_temperature: 0.3 # of the soft copy
        positions_every_layer: false # add the positions again before each draft layer
        max_length_offset: 24 # the length classifier covers T - S within plus or minus this
      training:
        <<: *tiny_training
        length_weight: 0.1 # of the length loss in Eq. 11
        glancing: [0.5, 0.3] # GLAT's lambda, at the first and the last update
        validation_alpha: 0.7 # the threshold while checkpoints are compared

  small: # about 20 minutes a model on one core
    teacher:
      seed: 1
      min_bleu: 25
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
