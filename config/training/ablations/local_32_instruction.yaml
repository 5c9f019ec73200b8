# Table IV, Local-32, instruction-only.
extends: ../lightvln_paper.yaml
model: {guide: instruction}
