"""`vln verify` and `vln export`: faster ways to run a checkpoint, each checked against float32."""
