"""Sidecars as files: safe writes, and renames."""
