# Table V, H = 8. Start it from the main run's Stage 1: --checkpoint RUN/2-stage1.
extends: ../lightvln_paper.yaml
model: {history: 8}
stages:
  - {name: stage2, epochs: 4, batch: 256}
