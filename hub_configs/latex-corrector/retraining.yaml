# Trains the corrector from random weights, over the settings of recipe.yaml. docs/correcting.md has the command.
network: latex-corrector
from_scratch: true
max_steps: 4800
logging_steps: 100
optimizer:
  lr: 3.0e-3
precision: bfloat16
compile: true
