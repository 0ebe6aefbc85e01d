"""Batched search over any recognizer or ensemble, with rules for what may come next."""
