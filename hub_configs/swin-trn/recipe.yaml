batch_size: 16
num_epochs: 50
optimizer:
  optimizer: AdamW
  lr: 1.0e-4
  weight_decay: 1.0e-4
teacher_forcing_ratio:
  tf_max: 0.8
  tf_min: 0.3
augmentation:
  zoom: 0.3
  grid_distortion: 0.3
