extends: retraining.yaml
model: {additions: {previous_actions: false}}
