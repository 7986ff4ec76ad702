"""From a MODEL folder to translations. Nothing here imports torch."""

import os

# Else importing ONNX Runtime starts a thread that reports to its maker, and a forked process
# waits for that thread at its exit.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
