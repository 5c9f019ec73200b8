extends: retraining.yaml
model: {memory: false}
