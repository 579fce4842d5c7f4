"""code2vec and code2seq: how they read a method, and the two networks."""
