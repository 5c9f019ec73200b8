# Table V, Base-Dense.
extends: ../lightvln_paper.yaml
model: {regions: [16, 16], compression: average}
stages:
  - {name: base, epochs: 3, batch: 256}
