# Your site's account, partition and limits go under `cluster` and `gpus`: see docs/cluster.md.
executor: slurm
jobs: 100 # queued or running at once
local-cores: 2 # for downloads, scores and tables, which stay on the login node
retries: 3 # with more time and memory. An evicted job, or a training that got further, uses up none.
latency-wait: 60 # seconds until a file written on one node shows on another
slurm-logdir: work/logs/slurm
slurm-status-command: squeue # which needs no accounting
slurm-init-seconds-before-status-checks: 20 # and between them
