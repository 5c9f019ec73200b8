# The paper's three stages. Learning rates, LoRA, warm-up and decay default to the paper's too.
preset: paper
model: {max_tokens: 1024}  # AerialVLN's instructions are long
towns: 200                 # these two count only without --episodes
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
