# small on a miniature from `vln data sample`, in an hour of one CPU core.
preset: small
cache_features: true
model:
  projector: 256
  additions:
    {instruction_lstm: true, recurrence: true, previous_actions: true, film: true,
     act_context: true, dither_guard: true}
lora: {rank: 8, alpha: 16, dropout: 0}
stages:
  - name: stage2
    epochs: 2
    batch: 16
    micro_batch: 8
    rate: 1.5e-3
    rates: {decoder: 5e-4}
    muon: true
    schedule: {decay: linear, save_every: 50}
