# What the recipes beside this share. Each no_*.yaml starts from --checkpoint nano.
preset: nano
towns: 500000
stages:
  - name: dagger
    steps: 320
    batch: 8
    micro_batch: 8
    rate: 3e-3
    rates: {encoder: 0, words: 1e-3, projector: 1.5e-3}
    muon: true
    weight_decay: 0.03
    schedule: {decay: linear}
    losses: {leg: 0.5, mask: 10, target: 1}
