"""Data, scores and the training task for translation and refinement."""
