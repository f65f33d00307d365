"""What an archive is about: topics, labels, rare photos and look-alikes."""
