"""XMP editing, each editor's dialect, and whose a value is: Verdict -> XMP."""
