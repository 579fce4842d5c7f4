"""Planted bugs, GREAT's files, and training and scoring on them."""
