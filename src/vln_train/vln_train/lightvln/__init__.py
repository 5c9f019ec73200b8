"""Training LightVLN."""
