"""What a file says about its photo."""
