"""Learning a photographer's taste from their marks."""
