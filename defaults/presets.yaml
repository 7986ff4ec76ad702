# yaml-language-server: $schema=schema.json
# Model sizes and training budgets. Each corpus names one, and an overlay may change them.

presets:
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
        form: scaled # or authors, the network of the authors' code: see docs/method.md
      training:
        <<: *tiny_training
        updates: 300
        validate_every: 150
        average_best: 1
        length_weight: 0.3 # of the length loss in Eq. 11
        glancing: [0.5, 0.3] # GLAT's lambda, at the first and the last update
        validation_alpha: 0.7 # the threshold while checkpoints are compared
        rank_by: better # of the draft and the renewed output, so a bad alpha spoils nothing
        strategy: target_tokens # how the MLM half trains: one of ablations.strategies
        mixed_share: 0.5 # of visible tokens that mixed_tokens takes from the draft
        cmlmc_share: 0.3 # the same for cmlmc
        strategy_options: {} # the settings of a plug-in's strategy
      npd_length_weights: &length_weights [0, 1, 3, 10] # the validation set chooses one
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
        rank_by: better
      npd_length_weights: *length_weights

  student: &student # a model to deploy, trained on a CPU: see docs/student.md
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
        rank_by: better
      npd_length_weights: *length_weights

  multi30k: # configs/multi30k.yaml: the authors' network, at a size and with a recipe for CPUs
    <<: *student
    baseline:
      network: {<<: *student_network, decoder_layers: 6}
      training: &multi30k_training
        {<<: *distilled_training, updates: 5000, learning_rate: 0.004, validate_every: 500}
    nat:
      network:
        <<: *student_network
        form: authors
        norm: post
        decoder_layers: 6
        renew_layers: 2
        copy_temperature: 0.3
        max_length_offset: 32
      training:
        <<: *multi30k_training
        label_smoothing: 0
        length_weight: 0.1
        glancing: [0.5, 0.5]
        validation_alpha: 0.7
        rank_by: better
      npd_length_weights: *length_weights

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
      npd_length_weights: *length_weights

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
        optimizer: fairseq_adam
        adam_eps: 1.0e-6
        weight_decay: 0.01
        clip_norm: 5
        length_weight: 0.05
        glancing: [0.5, 0.5]
        validation_alpha: 0.7
        validation_tokenized: true
      by_base_model: # as in the authors' commands
        glat: {training: {adam_betas: [0.9, 0.999]}}
        glat_dslp:
          training:
            warmup: 10000
            adam_eps: 1.0e-8
            clip_norm: 2
            length_weight: 0.1
            glancing: [0.5, 0.3]
            validation_alpha: 0.9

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
      training: {<<: *nat_training, batch_tokens: 8000}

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
      training:
        {<<: *nat_training, updates: 60000, batch_tokens: 8000, validation_tokenized: false, rank_by: better}
      npd_length_weights: *length_weights
