# yaml-language-server: $schema=../defaults/schema.json
# In a clone, after configs/multi30k.yaml and configs/multi30k-parts.yaml: a second-stage loss, a
# decoding rule and the oracle length, on the committed GLAT + RenewNAT model.
study: oaxe
seeds: [1]
artifacts:
  {table1: null, table2: null, table3: null, table4: null, table5: null, figure2: null, figure3: null}

variants:
  stored: {label: GLAT + RenewNAT, parent: &model results/reference/multi30k/model, training: {updates: 0}}
  stored-clean: {label: GLAT + RenewNAT without repeats, like: stored, decoding: {rule: remove_repeats}}
  oracle: {label: GLAT + RenewNAT at the oracle length, like: stored, decoding: {length: oracle}}
  ordinary:
    label: 400 ordinary updates
    parent: *model
    training: &second_stage {updates: 400, warmup: 40, validate_every: 200}
    sweep: {training.learning_rate: &rates [0.0003, 0.001]}
  oaxe:
    label: 400 updates of OaXE
    parent: *model
    training: {<<: *second_stage, draft_loss: oaxe}
    sweep: {training.learning_rate: *rates, training.draft_loss_options.margin: [0, 0.15]}
  oaxe-clean: {label: 400 updates of OaXE without repeats, like: oaxe, decoding: {rule: remove_repeats}}
tables:
  second-stage:
    title: a second-stage loss, a decoding rule and the oracle length
    rows: [stored, stored-clean, oracle, ordinary, oaxe, oaxe-clean]
    baseline: stored
    columns: &columns [sacrebleu, tokenized_bleu, gain, repetition]
  oaxe:
    title: OaXE against equally many ordinary updates
    rows: [ordinary, oaxe]
    baseline: ordinary
    columns: *columns
