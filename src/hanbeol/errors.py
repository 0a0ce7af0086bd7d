"""The one exception that bad input raises."""


class HanbeolError(Exception):
    """The input or the result is at fault. The message gives the item, the cause and the remedy."""
