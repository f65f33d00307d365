"""What the judge stage works with: a shoot's stacks, who is in them, and the photographer's own say."""
