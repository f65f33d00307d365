"""A hall with a tape and people, for the robot's own controller to drive through."""
