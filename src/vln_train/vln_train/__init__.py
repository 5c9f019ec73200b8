"""Training: one loop, and each model's data, losses and stages."""
