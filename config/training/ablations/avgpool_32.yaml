# Table IV, AvgPool-32.
extends: ../lightvln_paper.yaml
model: {compression: average}
