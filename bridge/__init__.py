"""Cullbridge: the first pass of a photo cull, on the photographer's own computer."""
