# In a checkout, after benchmarks/restore_texts.py:
# torchrun --nproc_per_node 2 -m tcda_pyg train --recipe THIS_FILE --init MODEL
scheme: choices
data: datasets/written-en-reviews
valid: datasets/restored/real-en-valid.jsonl
corpora:
  - {data: datasets/restored/open-en-comments.jsonl, weight: 0.5}
  - {data: datasets/restored/open-en-chats.jsonl, weight: 0.4}
  - {data: datasets/restored/open-en.jsonl, weight: 0.5}
  - {data: datasets/written-en, weight: 0.25}
  - {data: diaasq-en, unlabelled: [lone_spans]}
  - {data: dmaste, weight: 0.1, unlabelled: [targets], convention: 1}
window_context: 256
boundary_smoothing: 0.1
overlap_weight: 0.5
adversarial: 3
compact: true
epochs: 1
cache_frozen: false
seed: 2
batch_size: 12
encoder_lr: 6.0e-4
lr: 4.0e-4
warmup_steps: 30
average_decay: 0.99
