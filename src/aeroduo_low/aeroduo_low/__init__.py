"""AeroDuo's low drone: it follows waypoints between the buildings, and looks for the target."""
