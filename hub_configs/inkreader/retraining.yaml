# Trains InkReader from random weights on drawn pictures. docs/training.md has the command.
network: inkreader
from_scratch: true
max_steps: 60000
batch_size: 8
eval_steps: 5000
logging_steps: 100
optimizer:
  optimizer: Muon
  lr: 2.0e-3
  weight_decay: 0.08
scheduler:
  scheduler: Trapezoid
  warmup_ratio: 0.005
max_grad_norm: 1
precision: bfloat16
compile: true
num_workers: 1
