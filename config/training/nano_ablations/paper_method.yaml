# The paper's model and its three stages, at nano's size. The first gives its policy without history.
extends: no_additions.yaml
encoder: nano  # frozen, as the paper's pretrained towers are
towns: 400
demonstrations: 4000
cache_features: true
stages:
  - &base
    name: base
    steps: 1200
    batch: 64
    micro_batch: 32
    rate: 4e-3
    rates: {encoder: 0}
    muon: true
    weight_decay: 0.03
    schedule: {decay: linear}
  - {<<: *base, name: stage1, steps: 100}
  - {<<: *base, name: stage2}
