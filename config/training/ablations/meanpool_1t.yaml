# Table III, MeanPool-1T.
extends: ../lightvln_paper.yaml
model: {regions: [16, 16], compression: average, history_pooling: mean}
