"""Turns a function of tensors into one ONNX Runtime call, so that no Python runs inside it."""
