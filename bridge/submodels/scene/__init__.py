"""Submodels about the whole picture."""
