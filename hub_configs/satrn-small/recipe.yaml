batch_size: 16
num_epochs: 30
optimizer:
  optimizer: Adam
  lr: 3.0e-4
  weight_decay: 0
scheduler:
  cycle_steps: 250000
teacher_forcing_ratio:
  tf_max: 1
  tf_min: 1
augmentation:
  rotation: 0.5
