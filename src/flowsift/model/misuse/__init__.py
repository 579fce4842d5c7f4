"""The networks that find misused variables."""
