"""The native engine's tests once more: under the sanitizers, and with VNNI emulated."""

import os
import subprocess
import sys
from runpy import run_path

from helpers import ROOT

BUILD = run_path(ROOT / "native/build.py")
FLAGS = ["-O1", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
FLAGS += ["-D_GLIBCXX_ASSERTIONS", "-DVNNI_IS_EMULATED", "-DUNROLLED=", "-Wno-psabi"]
WITH_THE_MODULE = """
import sys, pytest
from importlib.util import module_from_spec, spec_from_file_location

spec = spec_from_file_location("renewnat._native", sys.argv[1])
sys.modules[spec.name] = module = module_from_spec(spec)
spec.loader.exec_module(module)
print(module.usable_kernels)
sys.exit(pytest.main(sys.argv[2:]))
"""


def library(name):
    command = [*BUILD["compiler"](), f"-print-file-name={name}"]
    return subprocess.check_output(command, text=True).strip()


def test_the_native_engines_tests_pass_under_the_sanitizers_with_every_kernel(tmp_path):
    kernels = dict(BUILD["INSTRUCTION_SETS"])
    if "vnni" in kernels:
        kernels["vnni"] = ["-I", str(ROOT / "tests/support/emulated")]
    module = BUILD["build"](tmp_path, FLAGS, kernels)
    environment = os.environ | {
        "LD_PRELOAD": f"{library('libasan.so')} {library('libstdc++.so')}",
        "ASAN_OPTIONS": "detect_leaks=0:malloc_context_size=0",  # Python frees little at its exit
    }
    tests = sorted(ROOT.glob("tests/unit/test_native_*.py"))
    command = [sys.executable, "-c", WITH_THE_MODULE, module, "-n0", "-s", "-x", *tests]
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-6000:]
    assert f"['{[*kernels][-1]}'" in result.stdout
