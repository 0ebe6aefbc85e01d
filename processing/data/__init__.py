"""Training data, through `datasets`."""
