"""Scenes that users bring: from a mesh, a point cloud or a survey of an AirSim world."""
