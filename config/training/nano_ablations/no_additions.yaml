extends: retraining.yaml
model:
  additions:
    {instruction_lstm: false, recurrence: false, previous_actions: false, film: false,
     act_context: false, dither_guard: false}
