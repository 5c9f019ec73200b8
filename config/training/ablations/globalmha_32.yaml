# Table IV, GlobalMHA-32.
extends: ../lightvln_paper.yaml
model: {compression: global}
