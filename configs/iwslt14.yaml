# yaml-language-server: $schema=../defaults/schema.json
# A first experiment for one GPU: the teacher, and GLAT with and without RenewNAT, on the paper's
# IWSLT14. They are runs of configs/paper.yaml, which reuses them. See docs/cluster.md.
study: iwslt14
directions: [iwslt14.de-en]
base_models: [glat]
train_baseline: false
artifacts: {table3: null, table4: null, table5: null, figure2: null, figure3: null}
ablations: {layers: [[6, 2]]} # Table 2 has the published scores
