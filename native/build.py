"""Compiles the module renewnat._native. The package's build and the sanitizers' test call this."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pybind11

SOURCES = Path(__file__).parent
MODULE = f"_native{sysconfig.get_config_var('EXT_SUFFIX')}"
COMMON = ["-std=c++17", "-fPIC", "-pthread", "-fvisibility=hidden", "-fno-math-errno"]
AVX512 = [f"-mavx512{part}" for part in ("f", "bw", "dq", "vl", "vnni")]
# Only kernels.cpp gets these flags, so the module loads on any processor of its family.
KERNELS: dict[str, list[str]] = {"plain": []}
if platform.machine() in ("x86_64", "AMD64"):
    KERNELS["avx2"] = ["-mavx2", "-mfma", "-mtune=haswell"]
    KERNELS["vnni"] = [*AVX512, "-mfma", "-mtune=icelake-server", "-mprefer-vector-width=512"]


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CXX") or "c++")


def lacking() -> str | None:
    """What this machine lacks to compile the module."""
    if not shutil.which(compiler()[0]):
        return "a C++ compiler"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return "Python's headers"
    return None


def includes() -> list[str]:
    return ["-isystem", pybind11.get_include(), "-isystem", sysconfig.get_path("include")]


def build(
    folder: Path,
    flags: Sequence[str] = ("-O2", "-ftree-vectorize"),
    kernels: Mapping[str, Sequence[str]] = KERNELS,
) -> Path:
    """A process that has the old module open keeps it."""
    units = {"module": [str(SOURCES / "module.cpp"), *includes()]}
    for name, instructions in kernels.items():
        names = f"-DKERNELS={name}_kernels", f"-DKERNELS_{name.upper()}"
        units[name] = [str(SOURCES / "kernels.cpp"), "-ffp-contract=fast", *names, *instructions]

    def run(*arguments: str | Path) -> None:
        subprocess.run([*compiler(), *COMMON, *flags, *arguments], check=True)

    with TemporaryDirectory(dir=folder) as scratch, ThreadPoolExecutor() as pool:
        objects = [Path(scratch, f"{name}.o") for name in units]
        list(pool.map(lambda unit, file: run("-c", *unit, "-o", file), units.values(), objects))
        lookup = ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else []
        run("-shared", *lookup, *objects, "-o", Path(scratch, MODULE))
        return Path(scratch, MODULE).replace(folder / MODULE)


if __name__ == "__main__":
    print(*includes())  # for clang-tidy
