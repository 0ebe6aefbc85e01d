"""InkReader's processor: pictures to cells, and LaTeX to labels."""

from glyphwise.processing.processing_formula import FormulaProcessor

__all__ = ["InkReaderProcessor"]


class InkReaderProcessor(FormulaProcessor):
    """An `InkReaderImageProcessor` and a tokenizer."""
