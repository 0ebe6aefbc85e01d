# For fine-tuning. A higher rate learns a new font no better, and forgets more of the rest.
batch_size: 8
num_epochs: 10
max_sequence: 400
optimizer:
  lr: 5.0e-5
  weight_decay: 0
teacher_forcing_ratio:
  tf_max: 1
  tf_min: 1
augmentation:
  stretch: 0.7
  pen: 0.3
