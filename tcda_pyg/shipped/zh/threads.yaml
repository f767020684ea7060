# In a checkout, after benchmarks/restore_texts.py:
# torchrun --nproc_per_node 2 -m tcda_pyg train --recipe THIS_FILE --init MODEL
scheme: choices
data: datasets/written-zh
valid: [datasets/restored/real-zh-valid.jsonl, diaasq-zh]
corpora:
  - {data: datasets/restored/open-zh-reviews.jsonl}
  - {data: datasets/restored/open-zh.jsonl, weight: 0.5}
  - {data: diaasq-zh, weight: 1}
window_context: 256
boundary_smoothing: 0.1
overlap_weight: 0.5
epochs: 1
cache_frozen: false
seed: 1
batch_size: 6
encoder_lr: 8.0e-4
lr: 5.0e-4
warmup_steps: 30
average_decay: 0.99
