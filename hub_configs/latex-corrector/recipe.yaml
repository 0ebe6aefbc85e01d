# docs/correcting.md explains each key, and has the command that trained the bundled weights.
max_steps: 4800
batch_size: 48
logging_steps: 100
max_grad_norm: 1
optimizer:
  optimizer: Muon
  lr: 3.0e-3
  weight_decay: 0.05
scheduler:
  scheduler: Trapezoid
  warmup_ratio: 0.02
