"""Where jobs run: what they ask for, the GPUs that they get, and SLURM."""
