"""Whether a star, label or flag is the photographer's or ours."""
