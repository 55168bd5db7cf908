"""The one family of expected failures."""


class KbError(Exception):
    """Bad input or a refused step. The message names the file and the cure, and is shown as it is."""
