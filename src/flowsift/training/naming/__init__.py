"""Train and score method namers."""
