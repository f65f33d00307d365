"""Submodels for sorting an archive, which run only on request."""
