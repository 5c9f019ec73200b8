"""Training AeroDuo's three models."""
