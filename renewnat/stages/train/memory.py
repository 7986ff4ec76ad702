"""How a training's process asks for memory, and how much a process has taken."""

from pathlib import Path

KEEP_MEMORY = {
    # glibc would hand each batch's logits back to the kernel, and page them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**31),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # the logits then take few pages
    # In bfloat16, oneDNN keeps a kernel and its buffers for each of a thousand shapes of batch.
    "LRU_CACHE_CAPACITY": "32",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64",
}


def peak_bytes(pid: int) -> int:
    """getrusage would include what the parent held when it started the process."""
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])
