# The shipped pilot, for the towns.
preset: nano
towns: 500000
stages:
  - name: pretrain   # referring segmentation and depth, four referrals to a map
    steps: 3000
    batch: 12
    micro_batch: 12
    rate: 8e-3
    muon: true
    weight_decay: 0.03
    schedule: {warmup: 0.01, decay: linear}
  - name: finetune   # the low drone's future position, and the high drone's step
    steps: 1000
    batch: 16
    micro_batch: 16
    rate: 3e-3
    muon: true
    weight_decay: 0.03
    schedule: {warmup: 0.02, decay: linear}
