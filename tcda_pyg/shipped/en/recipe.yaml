# In a checkout, after benchmarks/restore_texts.py: tcda train --recipe THIS_FILE --init MODEL
scheme: choices
extra_candidates: 14
data: datasets/restored/open-en.jsonl
valid: datasets/restored/real-en-valid.jsonl
corpora:
  - {data: datasets/written-en, weight: 1.4}
  - {data: diaasq-en, weight: 1, unlabelled: [lone_spans]}
  - {data: dmaste, weight: 0.3, unlabelled: [targets], convention: 1}
epochs: 1
batch_size: 6
encoder_lr: 8.0e-4
lr: 5.0e-4
warmup_steps: 20
average_decay: 0.98
