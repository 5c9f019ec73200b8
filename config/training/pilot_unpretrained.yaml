# An ablation: the shipped pilot's fine-tuning, without its pretraining.
preset: nano
towns: 500000
stages:
  - name: finetune
    steps: 1000
    batch: 16
    micro_batch: 16
    rate: 3e-3
    muon: true
    weight_decay: 0.03
    schedule: {warmup: 0.02, decay: linear}
