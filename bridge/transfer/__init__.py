"""Getting photos in from cards, and out to a folder."""
