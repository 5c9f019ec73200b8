# Table IV, Local-32, history-selected.
extends: ../lightvln_paper.yaml
model: {guide: selected}
