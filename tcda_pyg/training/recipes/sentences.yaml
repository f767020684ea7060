# Structured sentiment on a base-size encoder, within a CPU's reach.
scheme: 6k
planes: 2
conversion: overlap
label_unit: joint
head: final
decoding: balanced
encoder: FacebookAI/xlm-roberta-base
frozen_layers: 4
epochs: 10
batch_size: 16
encoder_lr: 1.0e-4
lr: 1.0e-3
warmup_steps: 50
