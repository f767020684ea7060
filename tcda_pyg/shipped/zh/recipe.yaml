# In a checkout, after benchmarks/restore_texts.py and benchmarks/teach.py --language zh, with
# the model of benchmarks/multilingual.yaml as its --model:
# torchrun --nproc_per_node 2 -m tcda_pyg train --recipe THIS_FILE --init MODEL
scheme: choices
data: diaasq-zh
valid: [datasets/restored/real-zh-valid.jsonl, diaasq-zh]
corpora:
  - {data: datasets/restored/taught-zh.jsonl, weight: 0.33}
  - {data: datasets/restored/open-zh-reviews.jsonl, weight: 0.25}
  - {data: datasets/written-zh, weight: 0.1}
adversarial: 3
epochs: 3
seed: 2
batch_size: 8
encoder_lr: 8.0e-4
lr: 5.0e-4
warmup_steps: 30
average_decay: 0.99
