# A checkpoint that flies already, on a few recorded flights. Its encoder stays as it is.
preset: nano
stages:
  - {name: stage2, epochs: 10, batch: 32, rate: 2e-4}
