"""The ONNX bundle that game servers load. It is written by `doublecross export`."""
