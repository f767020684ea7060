# The teacher of `zh`: a large multilingual encoder, on Chinese and English threads.
# In a checkout, after restore_texts.py.
base: readers.yaml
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
batch_size: 6
