"""Extra environments that share the running interpreter's torch.

pip refuses fairseq's dependencies for their invalid metadata, and COMET needs an older numpy
than Snakemake. So each is installed into a folder of its own, which goes on the PYTHONPATH of
the jobs that need it.
"""

import hashlib
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from filelock import FileLock

from renewnat.errors import RenewNATError

NEWEST_PYTHON = {"comet": (3, 12)}  # numpy 1.26 supports no later one


def environment_folder(pins: Path, home: Path) -> Path:
    """Keyed by the pins and the interpreter, so a change of either builds a new environment."""
    requirements = [line for line in pins.read_text().splitlines() if not line.startswith("#")]
    key = repr([requirements, sys.implementation.cache_tag, sysconfig.get_platform()])
    return home.resolve() / f"{pins.stem}-{hashlib.sha256(key.encode()).hexdigest()[:10]}"


def build_environment(pins: Path, home: Path) -> Path:
    newest = NEWEST_PYTHON.get(pins.stem)
    if newest and sys.version_info[:2] > newest:
        raise RenewNATError(f"{pins.stem} needs Python {newest[0]}.{newest[1]} or older.")
    folder = environment_folder(pins, home)
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            print(f"Installing {pins.stem} into {folder} (once).", file=sys.stderr)
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            _install(pins, partial)
            partial.rename(folder)
    return folder


def _install(pins: Path, target: Path) -> None:
    command = [sys.executable, "-m", "uv", "pip", "install", "--no-deps", "--compile-bytecode"]
    command += ["--python", sys.executable, "--target", str(target), "--requirements", "-"]
    result = subprocess.run(command, input=pins.read_text(), capture_output=True, text=True)
    if result.returncode:
        raise RenewNATError(
            f"{result.stderr[-2000:]}\nCould not install {pins}. "
            "It needs the package index, and fairseq needs a C++ compiler and Python's headers."
        )
