"""The embedded simulator: seeded towns, their sensors, routes and expert, and an RPC server."""
