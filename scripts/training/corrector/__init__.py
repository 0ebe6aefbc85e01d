"""Train the corrector: masked modelling, then editing, and then tuning its gates."""
