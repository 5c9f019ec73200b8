"""AeroDuo: the two-drone search, as one graph."""
