"""What Cullbridge remembers, in SQLite."""
