# A model goes on from its own findings on open text, with some of its labelled data again.
# In a checkout, after teach.py; give it --init.
data: datasets/restored/taught-en.jsonl
valid: datasets/restored/real-en-valid.jsonl
corpora:
  - {data: datasets/restored/open-en-comments.jsonl, weight: 0.4}
  - {data: datasets/written-en, weight: 0.1}
  - {data: diaasq-en, weight: 0.3, unlabelled: [lone_spans]}
compact: true
epochs: 1
cache_frozen: false
batch_size: 16
encoder_lr: 4.0e-4
lr: 2.0e-4
warmup_steps: 20
average_decay: 0.99
