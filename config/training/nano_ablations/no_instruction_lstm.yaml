extends: retraining.yaml
model: {additions: {instruction_lstm: false}}
