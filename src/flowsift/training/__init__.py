"""Corpora, data sets, objectives, and the one training loop. Only the training itself needs torch."""
