"""Reading and editing XMP without losing anything."""
