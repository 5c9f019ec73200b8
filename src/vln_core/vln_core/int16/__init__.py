"""Inference in 16-bit integers, of which AVX2 multiplies twice as many at once as floats."""
