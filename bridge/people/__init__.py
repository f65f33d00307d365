"""The people of a shoot: finding them, listing them, and what the photographer says about them. See docs/people.md."""
