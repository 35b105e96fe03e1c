"""Pixels in, a frozen result out. Nothing here imports Django."""

import os

# ONNX Runtime's official builds report to their maker unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
