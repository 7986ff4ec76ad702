# Your site's account, partition and limits go under `cluster` and `gpus`: see docs/cluster.md.
executor: slurm
jobs: 100 # queued or running at once
local-cores: 2 # for downloads, scores and tables, which stay on the login node
retries: 3 # with more time and memory. A training that got further uses up none.
latency-wait: 60 # seconds until a file written on one node shows on another
slurm-logdir: work/logs/slurm
slurm-pass-command-as-script: true # --wrap would lose the quotes in --config
