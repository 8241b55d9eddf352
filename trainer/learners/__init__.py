"""One module for each way to learn a policy."""
