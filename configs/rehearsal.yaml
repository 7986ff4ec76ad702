# yaml-language-server: $schema=../defaults/schema.json
# After any study's config: all its jobs, on its corpora and at its model and batch sizes, but with
# a few updates and lines. It measures their time and memory. See docs/cluster.md.
study: rehearsal
sample: 5000
stop_collapsed: false
rehearsal: {updates: 6, sentences: 16}
timing: {sentences: 4, warmup: 1, idle_only: false}
