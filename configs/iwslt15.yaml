# yaml-language-server: $schema=../defaults/schema.json
# The paper's method on TED talks, English to Vietnamese, without distillation as in its Table 5.
study: iwslt15
directions: [iwslt15.en-vi]
seeds: [1, 2, 3]
bfloat16: true
examples: 0 # the scores quote none of the corpus
corpora: {iwslt15: {preset: student}}

# The same six runs fill all of these.
artifacts: {table1: null, table2: null, table3: null, table5: [first]}
ablations: {raw: true, swept: [glat]}

variants:
  plain: {label: GLAT, like: glat, raw: true}
  plain-npd: {label: GLAT w/ NPD (m=5), like: plain, decoding: {length_beam: 5}}
  renewing: {label: GLAT + RenewNAT, like: glat+renewnat, raw: true}
  renewing-npd: {label: GLAT + RenewNAT w/ NPD (m=5), like: renewing, decoding: {length_beam: 5}}
tables:
  ted:
    title: TED talks, without distillation
    rows: [teacher, plain, plain-npd, renewing, renewing-npd]
    baseline: plain

presets:
  student:
    teacher: # it teaches nobody here, and only gives the scale
      network: {encoder_layers: 3, width: 128, feed_forward: 256, dropout: 0}
      training: &budget
        {updates: 2500, batch_tokens: 1440, learning_rate: 0.008, weight_decay: 0.03, validate_every: 1250, average_best: 1}
    nat:
      network: {encoder_layers: 3, decoder_layers: 6, renew_layers: 2}
      training: {<<: *budget, glancing: [0.5, 0.5], rank_by: renewed}
      npd_length_weights: [0]
