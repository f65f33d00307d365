"""Submodels about sharpness."""
