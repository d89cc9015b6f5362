"""The one exception that stands for a user's mistake. It lives here so that every layer can raise it."""


class InputError(Exception):
    """Bad input. The message is one line that names the cause and the remedy."""
