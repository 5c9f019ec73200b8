"""AeroDuo's high drone: it maps the ground, guesses where the target is, and plans a way there."""
