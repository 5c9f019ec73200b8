# Table V, Base-AvgPool32.
extends: ../lightvln_paper.yaml
model: {compression: average}
stages:
  - {name: base, epochs: 3, batch: 256}
