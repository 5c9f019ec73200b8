# small on a miniature from `vln data sample`, in about 22 minutes on two CPU cores.
preset: small
cache_features: true
model:
  view: {width: 224, height: 112, crop: true}  # the central band, for half the towers' work
  grid: [8, 16]
  projector: 256
  additions:
    {instruction_lstm: true, recurrence: true, previous_actions: true, film: true,
     act_context: true, dither_guard: true, shortcut: true}
lora: {rank: 8, alpha: 16, dropout: 0}
stages:
  - name: stage2   # with the gate closed, and so without the language model's cost
    epochs: 5
    batch: 128
    micro_batch: 32
    rate: 3e-3
    rates: {decoder: 0}
    muon: true
    weight_decay: 0.1
    schedule: {decay: linear, save_every: 100}
  - name: stage2
    steps: 24
    batch: 8
    micro_batch: 8
    rate: 2e-5
    rates: {decoder: 1e-3}
    schedule: {save_every: 12}
