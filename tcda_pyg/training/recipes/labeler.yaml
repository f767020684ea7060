# The labeler with the defaults of its authors' library. Sixty sentences are about their three
# accumulated batches of 300 tokens.
scheme: bracket
planes: 2
encoder: FacebookAI/xlm-roberta-large
epochs: 100
patience: 10
batch_size: 60
accumulation: 3
encoder_lr: 1.0e-5
lr: 1.0e-5
warmup_steps: 0
