"""A simulated GPU, on which the code for CUDA runs without one.

It shows that this code runs and what it computes, and counts what it asks of the device. It shows
nothing of CUDA's own kernels, NCCL, pinned memory, memory use or speed.
"""
