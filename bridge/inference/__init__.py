"""Model files: what they are, where they come from, and the runtimes that run them."""
