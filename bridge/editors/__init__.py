"""Installing the editors' plugins, and what the daemon does for them."""
