"""Code to code: the graph-guided encoder with a Transformer decoder, and the beam search that drives them."""
