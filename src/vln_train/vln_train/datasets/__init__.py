"""Datasets as they were released, read one episode at a time. Nothing here needs torch."""
