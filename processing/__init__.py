"""Processors and tokenizers: thin transformers classes over the torch-free code."""

# Importing transformers runs the registration, which imports this package's modules. If one of those
# modules were the first to import transformers, the registration would find it half built.
import transformers  # noqa: F401
