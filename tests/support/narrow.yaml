# The paper's grid with narrow models and small batches, so that two cores can rehearse all of it.
presets:
  wmt14: &narrow
    teacher: &model
      network: {width: 16, feed_forward: 32, heads: 2}
      training: {batch_tokens: 600}
    baseline: *model
    nat: *model
  wmt16: *narrow
  iwslt14: *narrow
