# nano from nothing, on a dataset's actions alone. It is for trying a workflow on a CPU.
preset: nano
model:
  view: {width: 192, height: 96}  # squashed, as the paper does
  max_tokens: 1024
stages:
  - {name: base, epochs: 4, batch: 64, micro_batch: 64, rate: 3e-3, muon: true}
  - {name: stage1, epochs: 1, batch: 64, micro_batch: 64, rate: 3e-3, muon: true}
  - {name: stage2, epochs: 8, batch: 64, micro_batch: 64, rate: 3e-3, muon: true}
