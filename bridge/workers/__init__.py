"""The processes that analyse photos, on this computer or a cluster."""
