batch_size: 32
num_epochs: 30
optimizer:
  optimizer: AdamW
  lr: 5.0e-4
  weight_decay: 1.0e-6
teacher_forcing_ratio:
  tf_max: 0.8
  tf_min: 0.3
augmentation:
  zoom: 0.3
  grid_distortion: 0.3
