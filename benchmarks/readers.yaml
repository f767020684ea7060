# One short run that compares encoders on the same threads. Each starts with the heads of `en`.
# In a checkout, after restore_texts.py; give it --encoder and --frozen_layers.
base: threads
teacher: en
data: datasets/restored/open-en-comments.jsonl
valid: datasets/restored/real-en-valid.jsonl
corpora:
  - {data: datasets/restored/open-en-chats.jsonl, weight: 0.4}
  - {data: datasets/written-en, weight: 0.25}
  - {data: diaasq-en, weight: 0.15, unlabelled: [lone_spans]}
window_context: 256
boundary_smoothing: 0.1
overlap_weight: 0.5
compact: true
epochs: 1
cache_frozen: false
batch_size: 8
encoder_lr: 6.0e-4
lr: 3.0e-4
warmup_steps: 20
average_decay: 0.98
