"""How a training's process asks for memory."""

KEEP_MEMORY = {
    # glibc would hand each batch's logits back to the kernel, and page them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**31),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # the logits then take few pages
    # In bfloat16, oneDNN keeps a kernel and its buffers for each of a thousand shapes of batch.
    "LRU_CACHE_CAPACITY": "32",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64",
}
