"""How good a frame is, and what is wrong with it."""
