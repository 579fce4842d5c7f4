"""Walk a tree, cut its files into chunks, and keep them in the user's cache folder."""
