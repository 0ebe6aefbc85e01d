"""LaTeX BERT, its export and its pipeline."""
