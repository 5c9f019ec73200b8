"""The vehicle boundary, the camera, and the supervisor that every command passes."""
