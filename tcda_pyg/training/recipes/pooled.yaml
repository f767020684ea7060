# One tagger for the five SemEval-2022 corpora. Each is in a language of its own, which tells the
# model whose way of labelling to follow. NoReC has twice the words of the others together.
base: tagger
data: opener-en
corpora:
  - {data: opener-es}
  - {data: multibooked-ca}
  - {data: multibooked-eu}
  - {data: norec, weight: 0.5}
valid: [opener-en, opener-es, multibooked-ca, multibooked-eu, norec]
encoder: FacebookAI/xlm-roberta-large
frozen_layers: 12
epochs: 4
batch_size: 32
