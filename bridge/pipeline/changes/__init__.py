"""Changes to a culled shoot. Each judges again only the stacks that it touches."""
