extends: retraining.yaml
model: {additions: {film: false}}
