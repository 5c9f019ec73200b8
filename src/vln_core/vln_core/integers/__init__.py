"""Inference on an x86 in integers, of which it multiplies two or four times as many as floats."""
