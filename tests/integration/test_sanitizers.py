"""The native engine's tests once more: under the sanitizers, and with VNNI emulated."""

import os
import subprocess
import sys
from runpy import run_path

from helpers import ROOT

BUILD = run_path(ROOT / "native/build.py")
FLAGS = ["-O1", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
FLAGS += ["-D_GLIBCXX_ASSERTIONS", "-DVNNI_IS_EMULATED", "-DUNROLLED=", "-Wno-psabi"]
THREAD_FLAGS = ["-O1", "-fsanitize=thread", "-DUNROLLED=", "-Wno-psabi"]
# Without this, thread_local variables are on the heap. glibc frees those of an ended thread from
# another thread, under a lock that the sanitizer cannot see.
THREAD_FLAGS += ["-ftls-model=initial-exec"]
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


def run_tests(module, tests, sanitizer, options):
    """Python is built without the sanitizer, so its library must be loaded first."""
    environment = os.environ | options
    environment["LD_PRELOAD"] = f"{library(sanitizer)} {library('libstdc++.so')}"
    command = [sys.executable, "-c", WITH_THE_MODULE, module, "-n0", "-s", "-x", *tests]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def test_the_native_engines_tests_pass_under_the_sanitizers_with_every_kernel(tmp_path):
    kernels = dict(BUILD["INSTRUCTION_SETS"])
    if "vnni" in kernels:
        kernels["vnni"] = ["-I", str(ROOT / "tests/support/emulated")]
    module = BUILD["build"](tmp_path, FLAGS, kernels)
    tests = sorted(ROOT.glob("tests/unit/test_native_*.py"))
    options = {
        "ASAN_OPTIONS": "detect_leaks=0:malloc_context_size=0"
    }  # Python frees little at exit
    result = run_tests(module, tests, "libasan.so", options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-6000:]
    assert f"['{[*kernels][-1]}'" in result.stdout


def test_thread_sanitizer_finds_no_race_among_callers_workers_and_their_threads(tmp_path):
    module = BUILD["build"](tmp_path, THREAD_FLAGS, BUILD["INSTRUCTION_SETS"])
    tests = [ROOT / "tests/unit/test_native_threads.py"]
    options = {
        # GCC 12's sanitizer misses try_lock_for, and would call the unlock after it a bug.
        "TSAN_OPTIONS": "halt_on_error=1:report_mutex_bugs=0",
        "OMP_NUM_THREADS": "1",  # it cannot see how the threads of torch and NumPy synchronize
    }
    result = run_tests(module, tests, "libtsan.so", options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[:6000]
