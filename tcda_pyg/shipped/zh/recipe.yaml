# In a checkout, after benchmarks/restore_texts.py: tcda train --recipe THIS_FILE --init MODEL
scheme: choices
data: datasets/written-zh
valid: datasets/restored/real-zh-valid.jsonl
corpora:
  - {data: datasets/restored/open-zh.jsonl}
  - {data: diaasq-zh, weight: 0.5}
extra_candidates: 14
epochs: 2
batch_size: 4
encoder_lr: 7.0e-4
lr: 5.0e-4
warmup_steps: 30
average_decay: 0.98
