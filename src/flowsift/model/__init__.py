"""From source text to vectors: model input, the network, its files, and the ONNX Runtime encoder."""
