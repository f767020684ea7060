# A candidate teacher for `zh`: a large multilingual encoder, on Chinese and English threads.
# In a checkout, after restore_texts.py.
base: threads
teacher: zh
data: datasets/restored/open-zh-reviews.jsonl
valid: [datasets/restored/real-zh-valid.jsonl, diaasq-zh]
corpora:
  - {data: datasets/written-zh, weight: 0.35}
  - {data: diaasq-zh, weight: 0.5}
  - {data: datasets/restored/open-en-comments.jsonl, weight: 0.5}
  - {data: datasets/written-en, weight: 0.1}
encoder: FacebookAI/xlm-roberta-large
chinese_words: true
frozen_layers: 12
window_context: 256
boundary_smoothing: 0.1
overlap_weight: 0.5
compact: true
epochs: 1
cache_frozen: false
batch_size: 6
encoder_lr: 6.0e-4
lr: 3.0e-4
warmup_steps: 20
average_decay: 0.98
