# The second half of the shipped weights: other words and ways of putting a route, and knowing
# when it is lost. It starts from lightvln_nano.yaml's checkpoint.
preset: nano
towns: 500000
stages:
  - name: reading
    steps: 2000
    batch: 32
    micro_batch: 32
    rate: 5e-3
    rates: {projector: 3e-4, aggregation: 3e-4, conditioning: 1e-3}
    muon: true
    weight_decay: 0.03
    free_wording: 0.85
    schedule: {warmup: 0.01, decay: linear}
  - name: dagger
    steps: 1600
    batch: 8
    micro_batch: 8
    rate: 1.5e-3
    rates: {encoder: 0, words: 4e-4, projector: 7e-4, aggregation: 7e-4}
    muon: true
    weight_decay: 0.03
    free_wording: 0.6
    schedule: {warmup: 0.01, decay: linear, save_every: 200}
    losses: {leg: 0.5, mask: 10, target: 1}
  - name: synonyms
    steps: 86            # batches of the commonest English words
    batch: 256
  - name: arrival
    steps: 480
    batch: 4             # new flights for each update
    rate: 1e-2
    free_wording: 0.5
    schedule: {decay: linear}
