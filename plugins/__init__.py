"""The editors' plugins; installed as `bridge.plugins`."""
