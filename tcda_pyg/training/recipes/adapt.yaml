# Goes on from the model that --init names, whose own settings define the network.
epochs: 10
batch_size: 2
encoder_lr: 5.0e-5
lr: 3.0e-4
warmup_steps: 20
