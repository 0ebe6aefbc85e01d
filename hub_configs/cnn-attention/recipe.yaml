batch_size: 32
num_epochs: 30
optimizer:
  optimizer: Adam
  lr: 5.0e-4
  weight_decay: 1.0e-4
teacher_forcing_ratio:
  tf_max: 0.8
  tf_min: 0.4
augmentation:
  zoom: 0.3
  grid_distortion: 0.3
