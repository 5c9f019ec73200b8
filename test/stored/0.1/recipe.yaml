preset: nano
towns: 1
demonstrations: 2
model:
  view: {width: 96, height: 48}
  grid: [4, 8]
  convolutions: [4, 4, 8]
  projector: 8
  lstm: 4
  decoder: {width: 8, layers: 1, mlp: 8}
stages:
  - {name: stage2, steps: 3, batch: 2, schedule: {save_every: 1}}
