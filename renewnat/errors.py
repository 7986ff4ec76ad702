"""The one exception that users are meant to see."""

NO_GPU = "The device is cuda, but torch finds no GPU. Use cpu or auto."


class RenewNATError(Exception):
    """A problem that the user can fix. Its message names the cause, and is shown alone."""
