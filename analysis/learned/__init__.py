"""The learned engine: one network on onnxruntime, and the rules that read its outputs."""
