# After configs/check.yaml, for the tests that time nothing.
artifacts: {table1: null}
train_baseline: true
