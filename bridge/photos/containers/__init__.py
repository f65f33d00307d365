"""The byte layout of photo files: where the picture and its previews lie."""
