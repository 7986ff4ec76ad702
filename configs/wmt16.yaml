# yaml-language-server: $schema=../defaults/schema.json
# A part of the paper's grid: GLAT with and without RenewNAT on WMT16, with three seeds.
study: wmt16
directions: [wmt16.en-ro, wmt16.ro-en]
base_models: [glat]
seeds: [1, 2, 3]
artifacts: {table2: null, table3: null, table5: null, figure2: null}
ablations: {length_edges: [20, 40, 60, 80]}
