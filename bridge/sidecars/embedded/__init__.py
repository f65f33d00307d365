"""XMP inside a photo's own file."""
