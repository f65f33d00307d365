"""Noticing new and changed files in watched folders."""
