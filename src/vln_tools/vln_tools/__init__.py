"""The `vln` command."""
