# yaml-language-server: $schema=../defaults/schema.json
# All tables and figures on Multi30k, German to English, with the authors' network at a size for CPUs.
study: multi30k
directions: [multi30k.de-en]
seeds: [1, 2, 3]
ablations: {seeds: [1]}
bfloat16: true
examples: 0 # the scores quote none of the corpus
distillation: {beam: 4}
decoding: {length_penalties: [1, 1.5, 2, 2.5, 3]}
timing: {sentences: 1000}

corpora:
  multi30k:
    preset: multi30k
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
