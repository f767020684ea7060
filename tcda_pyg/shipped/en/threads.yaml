# In a checkout, after benchmarks/restore_texts.py:
# torchrun --nproc_per_node 2 -m tcda_pyg train --recipe THIS_FILE --init MODEL
scheme: choices
data: datasets/restored/open-en-comments.jsonl
valid: datasets/restored/real-en-valid.jsonl
corpora:
  - {data: datasets/restored/open-en-chats.jsonl}
  - {data: datasets/restored/open-en.jsonl, weight: 0.5}
  - {data: datasets/written-en, weight: 0.5}
  - {data: datasets/written-en/train/replies-1.jsonl, weight: 0.7}
  - {data: datasets/written-en/train/replies-2.jsonl, weight: 0.7}
  - {data: datasets/written-en/train/debates-1.jsonl, weight: 0.7}
  - {data: datasets/written-en/train/debates-2.jsonl, weight: 0.7}
  - {data: diaasq-en, unlabelled: [lone_spans]}
  - {data: dmaste, weight: 0.3, unlabelled: [targets], convention: 1}
window_context: 256
boundary_smoothing: 0.1
overlap_weight: 0.5
epochs: 1
cache_frozen: false
seed: 1
batch_size: 10
encoder_lr: 8.0e-4
lr: 5.0e-4
warmup_steps: 30
average_decay: 0.99
