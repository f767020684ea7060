# A small encoder on the bundled sample: a few minutes on two cores.
scheme: spans
encoder: sentence-transformers/all-MiniLM-L6-v2
width: 128
max_span_tokens: 10
extra_candidates: 5
epochs: 20
batch_size: 4
encoder_lr: 1.5e-4
lr: 1.5e-3
warmup_steps: 20
