# The paper's stages on smaller pretrained parts. A dataset has no expert for DAgger.
extends: lightvln_paper.yaml
preset: small
