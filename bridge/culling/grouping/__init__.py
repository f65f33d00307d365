"""Which photos belong together: shoots, chapters and stacks."""
