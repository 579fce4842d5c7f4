"""Data and training for the two kinds of clone model."""
