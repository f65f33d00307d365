"""Changes to a culled shoot. Each touches only the photos or stacks concerned."""
