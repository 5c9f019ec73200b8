# Table IV, Local-64, instruction-only.
extends: ../lightvln_paper.yaml
model: {guide: instruction, regions: [8, 8]}
