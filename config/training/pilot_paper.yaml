# Qwen2-VL-2B with LoRA, at the paper's learning rate and decay.
preset: paper
towns: 500000
stages:
  - name: pretrain
    steps: 20000
    batch: 16
    micro_batch: 1
  - name: finetune
    steps: 10000
    batch: 16
    micro_batch: 2
