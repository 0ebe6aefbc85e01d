"""The one error that a bad picture raises."""


class PictureError(ValueError):
    """A picture that cannot be read. The message gives the cause."""
