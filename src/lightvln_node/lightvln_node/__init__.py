"""LightVLN: the model, the policy that runs it, and the hardware-in-the-loop graph."""
