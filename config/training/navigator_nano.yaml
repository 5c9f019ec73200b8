# The shipped navigator. Each update flies 64 steps in each of 256 obstacle fields.
stages:
  - name: ppo
    steps: 500
    batch: 256
    rate: 1e-3
    schedule: {warmup: 0, decay: linear, save_every: 50}
