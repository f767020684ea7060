# TCDA as published. Where the paper and its authors' code differ, this follows the code.
scheme: grid
reading: threads
speaker_token: true
word_spaces: false
window: 3
dag_layers: 2
dropout: 0.1
epochs: 50
batch_size: 2
encoder_lr: 1.0e-5
lr: 1.0e-4
weight_decay: 0.1
warmup_steps: 400
clip: 1.0
en:
  encoder: FacebookAI/roberta-large
  parser: en_core_web_sm
  pool_ratio: 0.5
zh:
  encoder: hfl/chinese-roberta-wwm-ext
  parser: zh_core_web_sm
  pool_ratio: 0.8
