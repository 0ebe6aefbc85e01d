"""LaTeX as the models see it: one vocabulary, and one spelling for each picture."""
