"""The scripts that make the files in `models/`. Run them from a checkout; they are not installed."""
