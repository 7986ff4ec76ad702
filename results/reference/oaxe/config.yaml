format_version: 3
plugins: []
study: oaxe
directions:
- multi30k.de-en
base_models:
- vanilla
- glat
- glat_dslp
seeds:
- 1
mirror: null
scale: 1.0
sample: null
rehearsal: null
train_baseline: true
device: auto
tokens_per_device: 8192
save_minutes: 30.0
bfloat16: true
stop_collapsed: true
check: true
gpus:
  per_job: 1
  total: null
  stand_ins: false
  jobs_each: 1
cluster:
  account: null
  partition: null
  max_hours: 24.0
  gpu_partition: null
  gpu_type: null
  gres: false
  qos: null
  scratch: null
comet: null
examples: 0
artifacts:
  table1: null
  table2: null
  table3: null
  table4: null
  table5: null
  figure2: null
  figure3: null
ablations:
  base_model: glat
  layers:
  - - 6
    - 2
  - - 6
    - 3
  - - 6
    - 4
  - - 12
    - 4
  - - 12
    - 6
  - - 12
    - 8
  strategies:
  - target_tokens
  - output_tokens
  - mixed_tokens
  - renew_completely
  - cmlmc
  swept:
  - vanilla
  - glat
  length_edges: null
  raw: false
  seeds:
  - 1
  figure2_rows: []
  figure3_rows: []
variants:
  stored:
    network: {}
    training:
      updates: 0
    settings: {}
    base_model: null
    like: null
    parent: results/reference/multi30k/model
    translations: null
    tokenized: null
    label: GLAT + RenewNAT
    latex_label: null
    raw: null
    seeds: null
    vocabulary: null
    decoding: {}
  stored-clean:
    network: {}
    training: {}
    settings: {}
    base_model: null
    like: stored
    parent: null
    translations: null
    tokenized: null
    label: GLAT + RenewNAT without repeats
    latex_label: null
    raw: null
    seeds: null
    vocabulary: null
    decoding:
      rule: remove_repeats
  oracle:
    network: {}
    training: {}
    settings: {}
    base_model: null
    like: stored
    parent: null
    translations: null
    tokenized: null
    label: GLAT + RenewNAT at the oracle length
    latex_label: null
    raw: null
    seeds: null
    vocabulary: null
    decoding:
      length: oracle
  ordinary:
    network: {}
    training:
      updates: 400
      warmup: 40
      validate_every: 200
    settings: {}
    base_model: null
    like: null
    parent: results/reference/multi30k/model
    translations: null
    tokenized: null
    label: 400 ordinary updates
    latex_label: null
    raw: null
    seeds: null
    vocabulary: null
    decoding: {}
    sweep:
      training.learning_rate:
      - 0.0003
      - 0.001
  oaxe:
    network: {}
    training:
      updates: 400
      warmup: 40
      validate_every: 200
      draft_loss: oaxe
    settings: {}
    base_model: null
    like: null
    parent: results/reference/multi30k/model
    translations: null
    tokenized: null
    label: 400 updates of OaXE
    latex_label: null
    raw: null
    seeds: null
    vocabulary: null
    decoding: {}
    sweep:
      training.learning_rate:
      - 0.0003
      - 0.001
      training.draft_loss_options.margin:
      - 0
      - 0.15
  oaxe-clean:
    network: {}
    training: {}
    settings: {}
    base_model: null
    like: oaxe
    parent: null
    translations: null
    tokenized: null
    label: 400 updates of OaXE without repeats
    latex_label: null
    raw: null
    seeds: null
    vocabulary: null
    decoding:
      rule: remove_repeats
tables:
  second-stage:
    title: a second-stage loss, a decoding rule and the oracle length
    rows:
    - stored
    - stored-clean
    - oracle
    - ordinary
    - oaxe
    - oaxe-clean
    baseline: stored
    split: test
    directions:
    - first
    timed: false
    noise: false
    columns:
    - sacrebleu
    - tokenized_bleu
    - gain
    - repetition
  oaxe:
    title: OaXE against equally many ordinary updates
    rows:
    - ordinary
    - oaxe
    baseline: ordinary
    split: test
    directions:
    - first
    timed: false
    noise: false
    columns:
    - sacrebleu
    - tokenized_bleu
    - gain
    - repetition
distilled: {}
pretrained:
  multi30k.de-en:
    model: results/reference/multi30k/teacher
    revision: main
    codes: {}
distillation:
  beam: 4
  max_failed: 0.5
  monolingual_share: null
  stand_in_share: null
  noise: null
  inherit: false
decoding:
  mask_by: alpha
  alphas:
  - 0.0
  - 0.1
  - 0.2
  - 0.3
  - 0.4
  - 0.5
  - 0.6
  - 0.7
  - 0.8
  - 0.9
  - 1.0
  deltas:
  - 0.0
  - 0.1
  - 0.2
  - 0.3
  - 0.4
  - 0.5
  - 0.6
  - 0.7
  - 0.8
  - 0.9
  - 1.0
  searches: {}
  length_beam: 5
  ranker: model
  beam: 5
  length_penalties:
  - 1.0
  - 1.5
  - 2.0
  - 2.5
  - 3.0
timing:
  sentences: 1000
  batch: 32
  other_batches: []
  warmup: 5
  threads: 2
  idle_only: true
credits:
  generated: Its sentences come from a small grammar, so the model is of no use for
    real text.
  multi30k: Multi30k (Elliott, Frank, Sima'an and Specia, 2016) describes photographs
    of everyday scenes, in one short sentence each. It is for non-commercial research
    and education only, and so is this model.
  wmt14: WMT14 (Bojar et al., 2014) has parliamentary, news and web text, each on
    its own terms.
  wmt16: WMT16 (Bojar et al., 2016) has parliamentary and news text, each on its own
    terms.
  iwslt14: IWSLT14 (Cettolo et al., 2014) has TED talks, under CC BY-NC-ND 3.0.
  iwslt15: IWSLT15 (Cettolo et al., 2015), as prepared by Luong and Manning (2015),
    has TED talks, under CC BY-NC-ND 3.0.
own_corpus:
  valid: []
  test: []
  split:
    seed: 1
    valid: 2000
    test: 2000
    by: null
  drop_overlap: true
  raw_text: null
  max_dropped: 0.2
  max_ratio: 9
  tokenizers: {}
  subwords:
    kind: sentencepiece
    size: 8000
  max_length: 256
  preset: own
corpora:
  generated:
    languages:
    - de
    - en
    files: null
    generator:
      seed: 1
      train: 8000
      valid: 100
      test: 200
      second_clause: 0.0
      detail: 0.5
    archives: {}
    members: null
    train: []
    valid: []
    test: []
    more_tests: {}
    monolingual: {}
    split: null
    drop_overlap: false
    raw_text: true
    max_dropped: 1.0
    max_ratio: null
    tokenizers: {}
    moses: null
    tokenized: false
    subwords:
      kind: sentencepiece
      size: 1200
    segmented: null
    max_length: 64
    preset: tiny
  multi30k:
    languages:
    - de
    - en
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
    generator: null
    archives: {}
    members: null
    train: []
    valid: []
    test: []
    more_tests: {}
    monolingual:
      de:
      - file: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.1.de.gz
        sha256: 0002241b52aba5160c08d644ea0d64a9bf46a2dfffcf619c9e3cdaa55b357004
        encoding: utf-8
        trusted: false
      - file: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.2.de.gz
        sha256: ac7c29258b90aec0b64d677c5bfc831fc402e6296d0aa9cc7a3433ddbff85c37
        encoding: utf-8
        trusted: false
      - file: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.3.de.gz
        sha256: ec5e6508813814aa31311b34e26e24f903dd7701f8d0668313259b7f975d7aa0
        encoding: utf-8
        trusted: false
      - file: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.4.de.gz
        sha256: bcee8ac6eb47d8a7dc8cff47d9a0fbd80b4363cfda22021bacd297f9604221a4
        encoding: utf-8
        trusted: false
      - file: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.5.de.gz
        sha256: dccb0ca6ff25e0b1f0d385f59fb809184e0db89622d88371725e3ec46d43bfc0
        encoding: utf-8
        trusted: false
    split: null
    drop_overlap: false
    raw_text: true
    max_dropped: 1.0
    max_ratio: null
    tokenizers: {}
    moses: null
    tokenized: false
    subwords:
      kind: sentencepiece
      size: 4000
    segmented: null
    max_length: 128
    preset: multi30k
  wmt14:
    languages:
    - de
    - en
    files: null
    generator: null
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
      dev:
        url: https://data.statmt.org/wmt19/translation-task/dev.tgz
        sha256: 7a7deccf82ebb05ba508dba5eb21356492224e8f630ec4f992132b029b4b25e7
    members:
      train:
      - archive: europarl
        names:
          de: training/europarl-v7.de-en.de
          en: training/europarl-v7.de-en.en
        format: text
        lines: 1920209
      - archive: commoncrawl
        names:
          de: commoncrawl.de-en.de
          en: commoncrawl.de-en.en
        format: text
        lines: 2399123
      - archive: news
        names:
          de: training/news-commentary-v9.de-en.de
          en: training/news-commentary-v9.de-en.en
        format: text
        lines: 201288
      valid:
      - archive: dev
        names:
          de: dev/newstest2013.de
          en: dev/newstest2013.en
        format: text
        lines: 3000
      test:
      - archive: dev
        names:
          de: dev/newstest2014-deen-src.de.sgm
          en: dev/newstest2014-deen-ref.en.sgm
        format: sgml
        lines: 3003
      valid_every: null
    train: []
    valid: []
    test: []
    more_tests: {}
    monolingual: {}
    split: null
    drop_overlap: false
    raw_text: true
    max_dropped: 1.0
    max_ratio: null
    tokenizers: {}
    moses:
      normalize_punctuation: false
      strip_diacritics: false
      split_hyphens: true
      case: keep
      max_words: 80
      max_ratio: null
    tokenized: false
    subwords:
      kind: subword-nmt
      size: 32000
    segmented: null
    max_length: 256
    preset: wmt14
  wmt16:
    languages:
    - en
    - ro
    files: null
    generator: null
    archives:
      europarl:
        url: https://data.statmt.org/wmt16/translation-task/training-parallel-ep-v8.tgz
        sha256: 8917bd3bef3bc894c8519ca1f8a4c7c330aad08a1263655a9d99ee13d532e3c7
      setimes:
        url: https://object.pouta.csc.fi/OPUS-SETIMES/v2/moses/en-ro.txt.zip
        sha256: null
      dev:
        url: https://data.statmt.org/wmt19/translation-task/dev.tgz
        sha256: 7a7deccf82ebb05ba508dba5eb21356492224e8f630ec4f992132b029b4b25e7
    members:
      train:
      - archive: europarl
        names:
          en: training-parallel-ep-v8/europarl-v8.ro-en.en
          ro: training-parallel-ep-v8/europarl-v8.ro-en.ro
        format: text
        lines: null
      - archive: setimes
        names:
          en: SETIMES.en-ro.en
          ro: SETIMES.en-ro.ro
        format: text
        lines: 213047
      valid:
      - archive: dev
        names:
          en: dev/newsdev2016-roen-ref.en.sgm
          ro: dev/newsdev2016-roen-src.ro.sgm
        format: sgml
        lines: 1999
      test:
      - archive: dev
        names:
          en: dev/newstest2016-roen-ref.en.sgm
          ro: dev/newstest2016-roen-src.ro.sgm
        format: sgml
        lines: 1999
      valid_every: null
    train: []
    valid: []
    test: []
    more_tests: {}
    monolingual: {}
    split: null
    drop_overlap: false
    raw_text: true
    max_dropped: 1.0
    max_ratio: null
    tokenizers: {}
    moses:
      normalize_punctuation: true
      strip_diacritics: true
      split_hyphens: true
      case: truecase
      max_words: 80
      max_ratio: null
    tokenized: false
    subwords:
      kind: subword-nmt
      size: 40000
    segmented: null
    max_length: 256
    preset: wmt16
  iwslt14:
    languages:
    - de
    - en
    files: null
    generator: null
    archives:
      ted:
        url: https://dl.fbaipublicfiles.com/fairseq/data/iwslt14/de-en.tgz
        sha256: null
    members:
      train:
      - archive: ted
        names:
          de: de-en/train.tags.de-en.de
          en: de-en/train.tags.de-en.en
        format: ted
        lines: null
      valid: []
      test:
      - archive: ted
        names:
          de: de-en/IWSLT14.TED.dev2010.de-en.de.xml
          en: de-en/IWSLT14.TED.dev2010.de-en.en.xml
        format: ted_xml
        lines: 887
      - archive: ted
        names:
          de: de-en/IWSLT14.TEDX.dev2012.de-en.de.xml
          en: de-en/IWSLT14.TEDX.dev2012.de-en.en.xml
        format: ted_xml
        lines: 1165
      - archive: ted
        names:
          de: de-en/IWSLT14.TED.tst2010.de-en.de.xml
          en: de-en/IWSLT14.TED.tst2010.de-en.en.xml
        format: ted_xml
        lines: 1565
      - archive: ted
        names:
          de: de-en/IWSLT14.TED.tst2011.de-en.de.xml
          en: de-en/IWSLT14.TED.tst2011.de-en.en.xml
        format: ted_xml
        lines: 1433
      - archive: ted
        names:
          de: de-en/IWSLT14.TED.tst2012.de-en.de.xml
          en: de-en/IWSLT14.TED.tst2012.de-en.en.xml
        format: ted_xml
        lines: 1700
      valid_every: 23
      train_pairs: 153000
    train: []
    valid: []
    test: []
    more_tests: {}
    monolingual: {}
    split: null
    drop_overlap: false
    raw_text: true
    max_dropped: 1.0
    max_ratio: null
    tokenizers: {}
    moses:
      normalize_punctuation: false
      strip_diacritics: false
      split_hyphens: false
      case: lower
      max_words: 50
      max_ratio: 1.5
    tokenized: false
    subwords:
      kind: subword-nmt
      size: 10000
    segmented: null
    max_length: 256
    preset: iwslt14
  iwslt15:
    languages:
    - en
    - vi
    files: null
    generator: null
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
      train:
      - archive: train
        names:
          en: train.en
          vi: train.vi
        format: text
        lines: null
      valid:
      - archive: valid
        names:
          en: tst2012.en
          vi: tst2012.vi
        format: text
        lines: 1553
      test:
      - archive: test
        names:
          en: tst2013.en
          vi: tst2013.vi
        format: text
        lines: 1268
      valid_every: null
      train_pairs: 131000
    train: []
    valid: []
    test: []
    more_tests: {}
    monolingual: {}
    split: null
    drop_overlap: false
    raw_text: true
    max_dropped: 1.0
    max_ratio: null
    tokenizers: {}
    moses:
      normalize_punctuation: false
      strip_diacritics: false
      split_hyphens: false
      case: keep
      max_words: 80
      max_ratio: null
    tokenized: true
    subwords:
      kind: subword-nmt
      size: 6000
    segmented: null
    max_length: 128
    preset: iwslt14
presets:
  tiny:
    teacher:
      network:
        encoder_layers: 2
        decoder_layers: 2
        width: 64
        feed_forward: 128
        heads: 4
        norm: pre
        dropout: 0.0
      training:
        updates: 280
        batch_tokens: 400
        learning_rate: 0.015
        warmup: 20
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-06
        weight_decay: 0.01
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 40
        average_best: 2
        optimizer: muon
      seed: 1
      min_bleu: 30.0
      min_bleu_tokenized: false
      shards: 2
    baseline:
      network:
        encoder_layers: 2
        decoder_layers: 2
        width: 64
        feed_forward: 128
        heads: 4
        norm: pre
        dropout: 0.0
      training:
        updates: 280
        batch_tokens: 400
        learning_rate: 0.015
        warmup: 20
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-06
        weight_decay: 0.01
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 40
        average_best: 2
        optimizer: muon
    nat:
      network:
        encoder_layers: 2
        decoder_layers: 6
        width: 64
        feed_forward: 128
        heads: 2
        norm: pre
        dropout: 0.0
        renew_layers: 2
        copy_function: soft
        copy_temperature: 0.3
        positions_every_layer: false
        max_length_offset: 8
        upsampling: 2
        starting_positions: sinusoidal
        form: scaled
      training:
        updates: 300
        batch_tokens: 400
        learning_rate: 0.015
        warmup: 20
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-06
        weight_decay: 0.01
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 150
        average_best: 1
        optimizer: muon
        length_weight: 0.3
        glancing:
        - 0.5
        - 0.3
        validation_alpha: 0.7
        validation_tokenized: false
        rank_by: better
        strategy: target_tokens
        mixed_share: 0.5
        cmlmc_share: 0.3
      npd_length_weights:
      - 0.0
      - 1.0
      - 3.0
      - 10.0
      by_base_model: {}
  small:
    teacher:
      network:
        encoder_layers: 3
        decoder_layers: 2
        width: 128
        feed_forward: 256
        heads: 4
        norm: pre
        dropout: 0.1
      training:
        updates: 3880
        batch_tokens: 1440
        learning_rate: 0.004
        warmup: 300
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.0
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 200
        average_best: 5
        optimizer: adamw
      seed: 1
      min_bleu: 25.0
      min_bleu_tokenized: false
      shards: 2
    baseline:
      network:
        encoder_layers: 3
        decoder_layers: 2
        width: 128
        feed_forward: 256
        heads: 4
        norm: pre
        dropout: 0.1
      training:
        updates: 3880
        batch_tokens: 1440
        learning_rate: 0.004
        warmup: 300
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.0
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 200
        average_best: 5
        optimizer: adamw
    nat:
      network:
        encoder_layers: 3
        decoder_layers: 6
        width: 128
        feed_forward: 256
        heads: 4
        norm: pre
        dropout: 0.1
        renew_layers: 2
        copy_function: soft
        copy_temperature: 0.3
        positions_every_layer: false
        max_length_offset: 32
        upsampling: 2
        starting_positions: random
        form: scaled
      training:
        updates: 2000
        batch_tokens: 1440
        learning_rate: 0.003
        warmup: 300
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-06
        weight_decay: 0.01
        clip_norm: 1.0
        label_smoothing: 0.0
        validate_every: 100
        average_best: 5
        optimizer: adamw
        length_weight: 0.1
        glancing:
        - 0.5
        - 0.3
        validation_alpha: 0.7
        validation_tokenized: false
        rank_by: better
        strategy: target_tokens
        mixed_share: 0.5
        cmlmc_share: 0.3
      npd_length_weights:
      - 0.0
      - 1.0
      - 3.0
      - 10.0
      by_base_model: {}
  student:
    teacher:
      network:
        encoder_layers: 4
        decoder_layers: 2
        width: 192
        feed_forward: 384
        heads: 4
        norm: pre
        dropout: 0.2
      training:
        updates: 4400
        batch_tokens: 2000
        learning_rate: 0.005
        warmup: 200
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.1
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 400
        average_best: 3
        optimizer: muon
      seed: 1
      min_bleu: 5.0
      min_bleu_tokenized: false
      shards: 2
    baseline:
      network:
        encoder_layers: 4
        decoder_layers: 2
        width: 128
        feed_forward: 256
        heads: 4
        norm: pre
        dropout: 0.0
      training:
        updates: 6700
        batch_tokens: 1440
        learning_rate: 0.008
        warmup: 200
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.03
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 1
        optimizer: muon
    nat:
      network:
        encoder_layers: 4
        decoder_layers: 2
        width: 128
        feed_forward: 256
        heads: 4
        norm: pre
        dropout: 0.0
        renew_layers: 0
        copy_function: soft
        copy_temperature: 0.3
        positions_every_layer: false
        max_length_offset: 32
        upsampling: 2
        starting_positions: sinusoidal
        form: scaled
      training:
        updates: 4000
        batch_tokens: 1440
        learning_rate: 0.012
        warmup: 200
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.03
        clip_norm: 1.0
        label_smoothing: 0.0
        validate_every: 1000
        average_best: 1
        optimizer: muon
        length_weight: 0.1
        glancing:
        - 0.0
        - 0.0
        validation_alpha: 0.7
        validation_tokenized: false
        rank_by: better
        strategy: target_tokens
        mixed_share: 0.5
        cmlmc_share: 0.3
      npd_length_weights:
      - 0.0
      - 1.0
      - 3.0
      - 10.0
      by_base_model: {}
  multi30k:
    teacher:
      network:
        encoder_layers: 4
        decoder_layers: 2
        width: 192
        feed_forward: 384
        heads: 4
        norm: pre
        dropout: 0.2
      training:
        updates: 4400
        batch_tokens: 2000
        learning_rate: 0.005
        warmup: 200
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.1
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 400
        average_best: 3
        optimizer: muon
      seed: 1
      min_bleu: 5.0
      min_bleu_tokenized: false
      shards: 2
    baseline:
      network:
        encoder_layers: 4
        decoder_layers: 6
        width: 128
        feed_forward: 256
        heads: 4
        norm: pre
        dropout: 0.0
      training:
        updates: 5000
        batch_tokens: 1440
        learning_rate: 0.004
        warmup: 200
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.03
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 500
        average_best: 1
        optimizer: muon
    nat:
      network:
        encoder_layers: 4
        decoder_layers: 6
        width: 128
        feed_forward: 256
        heads: 4
        norm: post
        dropout: 0.0
        renew_layers: 2
        copy_function: attention
        copy_temperature: 0.3
        positions_every_layer: true
        max_length_offset: 32
        upsampling: 2
        starting_positions: random
        form: authors
      training:
        updates: 5000
        batch_tokens: 1440
        learning_rate: 0.004
        warmup: 200
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.03
        clip_norm: 1.0
        label_smoothing: 0.0
        validate_every: 500
        average_best: 1
        optimizer: muon
        length_weight: 0.1
        glancing:
        - 0.5
        - 0.5
        validation_alpha: 0.7
        validation_tokenized: false
        rank_by: better
        strategy: target_tokens
        mixed_share: 0.5
        cmlmc_share: 0.3
      npd_length_weights:
      - 0.0
      - 1.0
      - 3.0
      - 10.0
      by_base_model: {}
  student_gpu:
    teacher:
      network:
        encoder_layers: 6
        decoder_layers: 3
        width: 512
        feed_forward: 2048
        heads: 8
        norm: pre
        dropout: 0.1
      training:
        updates: 40000
        batch_tokens: 16000
        learning_rate: 0.002
        warmup: 1000
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.1
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 2000
        average_best: 3
        optimizer: muon
      seed: 1
      min_bleu: 5.0
      min_bleu_tokenized: false
      shards: 8
    baseline:
      network:
        encoder_layers: 8
        decoder_layers: 2
        width: 256
        feed_forward: 1024
        heads: 4
        norm: pre
        dropout: 0.0
      training:
        updates: 40000
        batch_tokens: 16000
        learning_rate: 0.002
        warmup: 1000
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.1
        clip_norm: 1.0
        label_smoothing: 0.1
        validate_every: 2000
        average_best: 3
        optimizer: muon
    nat:
      network:
        encoder_layers: 8
        decoder_layers: 3
        width: 256
        feed_forward: 1024
        heads: 4
        norm: pre
        dropout: 0.0
        renew_layers: 0
        copy_function: soft
        copy_temperature: 0.3
        positions_every_layer: false
        max_length_offset: 32
        upsampling: 2
        starting_positions: sinusoidal
        form: scaled
      training:
        updates: 40000
        batch_tokens: 16000
        learning_rate: 0.002
        warmup: 1000
        schedule: linear
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.03
        clip_norm: 1.0
        label_smoothing: 0.0
        validate_every: 2000
        average_best: 1
        optimizer: muon
        length_weight: 0.1
        glancing:
        - 0.0
        - 0.0
        validation_alpha: 0.7
        validation_tokenized: false
        rank_by: better
        strategy: target_tokens
        mixed_share: 0.5
        cmlmc_share: 0.3
      npd_length_weights:
      - 0.0
      - 1.0
      - 3.0
      - 10.0
      by_base_model: {}
  wmt14:
    teacher:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 1024
        feed_forward: 4096
        heads: 16
        norm: post
        dropout: 0.3
      training:
        updates: 300000
        batch_tokens: 64000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.0
        clip_norm: 0.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: adamw
      seed: 1
      min_bleu:
        wmt14.en-de: 23.5
        wmt14.de-en: 27.0
        other: 20.0
      min_bleu_tokenized: true
      shards: 32
    baseline:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 2048
        heads: 8
        norm: post
        dropout: 0.1
      training:
        updates: 300000
        batch_tokens: 64000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.0
        clip_norm: 0.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: adamw
    nat:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 2048
        heads: 8
        norm: post
        dropout: 0.1
        renew_layers: 2
        copy_function: attention
        copy_temperature: 0.3
        positions_every_layer: true
        max_length_offset: 128
        upsampling: 2
        starting_positions: random
        form: authors
      training:
        updates: 300000
        batch_tokens: 64000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-06
        weight_decay: 0.01
        clip_norm: 5.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: fairseq_adam
        length_weight: 0.05
        glancing:
        - 0.5
        - 0.5
        validation_alpha: 0.7
        validation_tokenized: true
        rank_by: renewed
        strategy: target_tokens
        mixed_share: 0.5
        cmlmc_share: 0.3
      npd_length_weights:
      - 0.0
      by_base_model:
        glat:
          network: {}
          training:
            adam_betas:
            - 0.9
            - 0.999
          settings: {}
        glat_dslp:
          network: {}
          training:
            warmup: 10000
            adam_eps: 1.0e-08
            clip_norm: 2
            length_weight: 0.1
            glancing:
            - 0.5
            - 0.3
            validation_alpha: 0.9
          settings: {}
  wmt16:
    teacher:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 2048
        heads: 8
        norm: post
        dropout: 0.3
      training:
        updates: 300000
        batch_tokens: 64000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.0
        clip_norm: 0.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: adamw
      seed: 1
      min_bleu:
        wmt16.en-ro: 29.5
        wmt16.ro-en: 30.0
        other: 20.0
      min_bleu_tokenized: true
      shards: 8
    baseline:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 2048
        heads: 8
        norm: post
        dropout: 0.3
      training:
        updates: 300000
        batch_tokens: 64000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.0
        clip_norm: 0.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: adamw
    nat:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 2048
        heads: 8
        norm: post
        dropout: 0.3
        renew_layers: 2
        copy_function: attention
        copy_temperature: 0.3
        positions_every_layer: true
        max_length_offset: 128
        upsampling: 2
        starting_positions: random
        form: authors
      training:
        updates: 300000
        batch_tokens: 64000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-06
        weight_decay: 0.01
        clip_norm: 5.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: fairseq_adam
        length_weight: 0.05
        glancing:
        - 0.5
        - 0.5
        validation_alpha: 0.7
        validation_tokenized: true
        rank_by: renewed
        strategy: target_tokens
        mixed_share: 0.5
        cmlmc_share: 0.3
      npd_length_weights:
      - 0.0
      by_base_model:
        glat:
          network: {}
          training:
            adam_betas:
            - 0.9
            - 0.999
          settings: {}
        glat_dslp:
          network: {}
          training:
            warmup: 10000
            adam_eps: 1.0e-08
            clip_norm: 2
            length_weight: 0.1
            glancing:
            - 0.5
            - 0.3
            validation_alpha: 0.9
          settings: {}
  iwslt14:
    teacher:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 2048
        heads: 8
        norm: post
        dropout: 0.3
      training:
        updates: 300000
        batch_tokens: 8000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.0001
        clip_norm: 0.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: adamw
      seed: 1
      min_bleu:
        iwslt14.de-en: 30.5
        other: 20.0
      min_bleu_tokenized: true
      shards: 4
    baseline:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 2048
        heads: 8
        norm: post
        dropout: 0.3
      training:
        updates: 300000
        batch_tokens: 8000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.0001
        clip_norm: 0.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: adamw
    nat:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 1024
        heads: 8
        norm: post
        dropout: 0.3
        renew_layers: 2
        copy_function: attention
        copy_temperature: 0.3
        positions_every_layer: true
        max_length_offset: 128
        upsampling: 2
        starting_positions: random
        form: authors
      training:
        updates: 300000
        batch_tokens: 8000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-06
        weight_decay: 0.01
        clip_norm: 5.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: fairseq_adam
        length_weight: 0.05
        glancing:
        - 0.5
        - 0.5
        validation_alpha: 0.7
        validation_tokenized: true
        rank_by: renewed
        strategy: target_tokens
        mixed_share: 0.5
        cmlmc_share: 0.3
      npd_length_weights:
      - 0.0
      by_base_model:
        glat:
          network: {}
          training:
            adam_betas:
            - 0.9
            - 0.999
          settings: {}
        glat_dslp:
          network: {}
          training:
            warmup: 10000
            adam_eps: 1.0e-08
            clip_norm: 2
            length_weight: 0.1
            glancing:
            - 0.5
            - 0.3
            validation_alpha: 0.9
          settings: {}
  own:
    teacher:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 1024
        heads: 8
        norm: post
        dropout: 0.3
      training:
        updates: 30000
        batch_tokens: 8000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.0001
        clip_norm: 0.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: adamw
      seed: 1
      min_bleu: 5.0
      min_bleu_tokenized: false
      shards: 4
    baseline:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 1024
        heads: 8
        norm: post
        dropout: 0.3
      training:
        updates: 30000
        batch_tokens: 8000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-08
        weight_decay: 0.0001
        clip_norm: 0.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: adamw
    nat:
      network:
        encoder_layers: 6
        decoder_layers: 6
        width: 512
        feed_forward: 1024
        heads: 8
        norm: post
        dropout: 0.3
        renew_layers: 2
        copy_function: attention
        copy_temperature: 0.3
        positions_every_layer: true
        max_length_offset: 128
        upsampling: 2
        starting_positions: random
        form: authors
      training:
        updates: 60000
        batch_tokens: 8000
        learning_rate: 0.0005
        warmup: 4000
        schedule: inverse_sqrt
        adam_betas:
        - 0.9
        - 0.98
        adam_eps: 1.0e-06
        weight_decay: 0.01
        clip_norm: 5.0
        label_smoothing: 0.1
        validate_every: 1000
        average_best: 5
        optimizer: fairseq_adam
        length_weight: 0.05
        glancing:
        - 0.5
        - 0.5
        validation_alpha: 0.7
        validation_tokenized: false
        rank_by: better
        strategy: target_tokens
        mixed_share: 0.5
        cmlmc_share: 0.3
      npd_length_weights:
      - 0.0
      - 1.0
      - 3.0
      - 10.0
      by_base_model:
        glat:
          network: {}
          training:
            adam_betas:
            - 0.9
            - 0.999
          settings: {}
        glat_dslp:
          network: {}
          training:
            warmup: 10000
            adam_eps: 1.0e-08
            clip_norm: 2
            length_weight: 0.1
            glancing:
            - 0.5
            - 0.3
            validation_alpha: 0.9
          settings: {}
