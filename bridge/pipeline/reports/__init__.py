"""What is known of photos and culls, as rows and sentences. Nothing here writes a sidecar."""
