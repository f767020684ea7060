# TCDA over whole spans, as adapters on the top of a base-size encoder.
scheme: spans
frozen_layers: 4
adapter_rank: 32
epochs: 6
batch_size: 4
encoder_lr: 8.0e-4
lr: 8.0e-4
warmup_steps: 80
average_decay: 0.99
en:
  encoder: FacebookAI/roberta-base
zh:
  encoder: google-bert/bert-base-chinese
