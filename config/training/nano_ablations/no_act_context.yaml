extends: retraining.yaml
model: {additions: {act_context: false}}
