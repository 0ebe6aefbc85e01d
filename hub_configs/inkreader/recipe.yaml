# For fine-tuning.
batch_size: 8
num_epochs: 20
max_sequence: 400
optimizer:
  lr: 2.0e-4
  weight_decay: 0
teacher_forcing_ratio:
  tf_max: 1
  tf_min: 1
augmentation:
  stretch: 0.7
  pen: 0.3
