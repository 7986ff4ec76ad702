"""Compiles the module renewnat._native. As a script, it renews a checkout's after an edit."""

import os
import platform
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pybind11

SOURCES = Path(__file__).parent
PACKAGE = SOURCES.parent / "renewnat"
NOT_BUILT = (
    "The native engine was not built, so RenewNAT needs torch to translate. Building it takes a "
    "C++17 compiler, such as GCC from 9 or Clang, and Python's headers."
)
MODULE = f"_native{sysconfig.get_config_var('EXT_SUFFIX')}"
COMMON = ["-std=c++17", "-fPIC", "-pthread", "-fvisibility=hidden", "-fno-math-errno"]
AVX512 = [f"-mavx512{part}" for part in ("f", "bw", "dq", "vl", "vnni")]
# Only kernels.cpp gets these flags, so the module loads on any processor of its family.
INSTRUCTION_SETS: dict[str, list[str]] = {"plain": []}
if platform.machine().lower() in ("x86_64", "amd64"):
    INSTRUCTION_SETS["avx2"] = ["-mavx2", "-mfma", "-mtune=haswell"]
    INSTRUCTION_SETS["vnni"] = [
        *AVX512,
        "-mfma",
        "-mtune=icelake-server",
        "-mprefer-vector-width=512",
    ]


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CXX") or "c++")


def build(
    folder: Path,
    flags: Sequence[str] = ("-O2", "-ftree-vectorize", "-DNDEBUG"),
    kernels: Mapping[str, Sequence[str]] = INSTRUCTION_SETS,
) -> Path:
    """A process that has the old module open keeps it."""
    includes = "-isystem", pybind11.get_include(), "-isystem", sysconfig.get_path("include")
    units = {"module": [str(SOURCES / "module.cpp"), *includes]}
    for name, instructions in kernels.items():
        names = f"-DKERNEL_TABLE={name}_kernels", f"-DKERNELS_{name.upper()}"
        units[name] = [str(SOURCES / "kernels.cpp"), "-ffp-contract=fast", *names, *instructions]

    def run(*arguments: str | Path) -> None:
        subprocess.run([*compiler(), *COMMON, *flags, *arguments], check=True)

    with TemporaryDirectory(dir=folder) as scratch, ThreadPoolExecutor() as pool:
        objects = [Path(scratch, f"{name}.o") for name in units]
        list(pool.map(lambda unit, file: run("-c", *unit, "-o", file), units.values(), objects))
        lookup = ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else []
        run("-shared", *lookup, *objects, "-o", Path(scratch, MODULE))
        return Path(scratch, MODULE).replace(folder / MODULE)


def try_to_build(folder: Path) -> Path | None:
    """RenewNAT works without it, so a missing or an old compiler stops no install."""
    try:
        return build(folder)
    except (OSError, subprocess.CalledProcessError):
        (folder / MODULE).unlink(missing_ok=True)
        print(NOT_BUILT, file=sys.stderr)
        return None


def is_current(module: Path) -> bool:
    edited = max(file.stat().st_mtime for file in SOURCES.glob("*.*"))
    return module.exists() and module.stat().st_mtime >= edited


if __name__ == "__main__" and not is_current(PACKAGE / MODULE):
    try_to_build(PACKAGE)
