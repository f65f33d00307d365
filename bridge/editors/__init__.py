"""Installing the editors' plugins, and starting the daemon for them."""
