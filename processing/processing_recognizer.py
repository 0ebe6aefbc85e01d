"""The recognizers' processor: pictures to one size, and LaTeX to labels."""

from glyphwise.processing.processing_formula import FormulaProcessor

__all__ = ["RecognizerProcessor"]


class RecognizerProcessor(FormulaProcessor):
    """A `RecognizerImageProcessor` and either tokenizer."""
