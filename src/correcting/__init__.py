"""Mend LaTeX without torch: tokens, edits, the gates and the search over a model's opinions."""
