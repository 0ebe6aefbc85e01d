# Fine-tunes the corrector. docs/correcting.md explains each key.
max_steps: 200
batch_size: 48
logging_steps: 50
max_grad_norm: 1
optimizer:
  optimizer: Muon
  lr: 2.0e-4
  weight_decay: 0.05
scheduler:
  scheduler: Trapezoid
  warmup_ratio: 0.02
