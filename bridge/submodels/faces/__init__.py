"""Submodels about faces and the people they belong to."""
