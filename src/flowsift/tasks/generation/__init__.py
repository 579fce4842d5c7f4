"""Translate between Java and C#, and propose fixes."""
