extends: retraining.yaml
model: {additions: {recurrence: false}}
