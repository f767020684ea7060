# `default` on the English encoder of the TCDA paper. Give it a `default` run as --teacher.
base: default
frozen_layers: 12
boundary_smoothing: 0.1
adversarial: 3
epochs: 5
encoder_lr: 6.0e-4
lr: 4.0e-4
warmup_steps: 40
en:
  encoder: FacebookAI/roberta-large
zh:
  encoder: FacebookAI/xlm-roberta-large
  chinese_words: true
