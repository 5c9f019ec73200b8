# Table V, H = 31. Start it from the main run's Stage 1: --checkpoint RUN/2-stage1.
extends: ../lightvln_paper.yaml
model: {history: 31}
stages:
  - {name: stage2, epochs: 4, batch: 256}
