"""From weights to ONNX graphs, and to a MODEL folder."""
