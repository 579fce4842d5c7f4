"""What flowsift does for its users, each task on top of the model, the index and the reducer."""
