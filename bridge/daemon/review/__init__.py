"""What the review page needs beyond the plugins' API: pictures, the photographer's decisions, and their undo."""
