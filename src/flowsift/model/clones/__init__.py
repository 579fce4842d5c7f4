"""The pair classifier in torch."""

HEAD = "head.safetensors"  # beside the encoder's weights
