"""The one error that a formula raises when it cannot be drawn."""


class UndrawableError(ValueError):
    """A formula, or one try at its picture, that cannot be drawn. The message gives the cause."""
