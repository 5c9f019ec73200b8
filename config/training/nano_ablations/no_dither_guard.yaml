extends: retraining.yaml
model: {additions: {dither_guard: false}}
