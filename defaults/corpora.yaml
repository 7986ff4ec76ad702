# yaml-language-server: $schema=schema.json
# The shipped corpora. An overlay may change them, or add its own: see docs/corpora.md.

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
      train_pairs: 153000 # the paper's, checked within 1% as the archive has no checksum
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
      train_pairs: 131000
    tokenized: true # its files hold Moses tokens already, and BLEU is on those
    moses: {<<: *moses, split_hyphens: false}
    subwords: {kind: subword-nmt, size: 6000}
    max_length: 128
    preset: iwslt14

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
