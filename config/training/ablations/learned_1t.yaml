# Table III, Learned-1T, which is also the paper's "Dense current".
extends: ../lightvln_paper.yaml
model: {regions: [16, 16], compression: average}
