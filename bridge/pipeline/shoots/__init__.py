"""Which photos make one shoot, and the photographer's changes to that."""
