"""Benchmarks. Each times us beside a peer, and gives rows whose times are in milliseconds."""
