"""AirSim's RPC interface, and its forks'."""
