"""Find photos, tell which files are one capture, and decode them: path -> Frame."""
