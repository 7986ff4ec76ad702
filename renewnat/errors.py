"""The one exception that users are meant to see."""


class RenewNATError(Exception):
    """A problem that the user can fix. Its message names the cause, and is shown alone."""
