"""Who is in a frame, and which of them count."""
