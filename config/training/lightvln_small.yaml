# The paper's stages on smaller pretrained parts, then the policy's own flights.
preset: small
towns: 200
demonstrations: 10000
stages:
  - name: base     # one frame, no history
    epochs: 3
    batch: 256
  - name: stage1   # only the history tokenizer, its projector and MEM-BOS
    epochs: 1
    batch: 256
  - name: stage2   # all but the encoders and the tokenizer, on cached history
    epochs: 4
    batch: 256
  - name: dagger
    steps: 1000
    batch: 8       # whole flights
    micro_batch: 1
