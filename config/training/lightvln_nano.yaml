# The shipped weights: from nothing, with every addition, on two CPU cores.
preset: nano
towns: 500000
stages:
  - name: grounding
    steps: 7000
    batch: 64
    micro_batch: 64
    rate: 1e-2
    muon: true
    weight_decay: 0.03
    schedule: {warmup: 0.01, decay: linear}
  - name: reading
    steps: 1200
    batch: 32
    micro_batch: 32
    rate: 6e-3
    muon: true
    weight_decay: 0.03
    schedule: {warmup: 0.01, decay: linear}
  - name: dagger
    steps: 4000
    batch: 8             # whole flights
    micro_batch: 8
    rate: 4e-3
    rates: {encoder: 0, words: 1e-3, projector: 2e-3, aggregation: 2e-3}  # 0 freezes
    muon: true
    weight_decay: 0.03
    schedule: {warmup: 0.01, decay: linear}
    losses: {leg: 0.5, mask: 10, target: 1}
