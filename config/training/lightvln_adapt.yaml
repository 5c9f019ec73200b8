# `vln adapt`: a checkpoint that flies already learns one site's look, its names and its routes.
preset: nano
stages:
  - name: grounding
    steps: 900
    batch: 32
    micro_batch: 32
    rate: 4e-3
    rates: {words: 2e-3}
    muon: true
    schedule: {warmup: 0.02, decay: linear}
  - name: reading
    steps: 250
    batch: 32
    micro_batch: 32
    rate: 3e-3
    muon: true
    free_wording: 0.4
    schedule: {warmup: 0.02, decay: linear}
  - name: dagger
    steps: 600
    batch: 8
    micro_batch: 8
    rate: 2e-3
    rates: {encoder: 0, words: 7e-4, projector: 1e-3, aggregation: 1e-3}
    muon: true
    fresh_share: 0.7
    free_wording: 0.4
    schedule: {warmup: 0.02, decay: linear, save_every: 200}
    losses: {leg: 0.5, mask: 10, target: 1}
  - name: arrival
    steps: 160
    batch: 4
    rate: 1e-2
    free_wording: 0.4
    schedule: {decay: linear}
