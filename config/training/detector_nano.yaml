# The shipped detector, for the towns.
towns: 500000
stages:
  - name: spotting
    steps: 4000
    batch: 64
    micro_batch: 64
    rate: 1e-2
    muon: true
    weight_decay: 0.03
    schedule: {warmup: 0.01, decay: linear}
