"""The one exception that users are meant to see."""

NO_GPU = (
    "The device is cuda, but torch finds no GPU. If nvidia-smi shows one, torch's build does not "
    "suit its driver: see 'Choosing a torch build' in docs/cluster.md. If not, use the device cpu."
)


class RenewNATError(Exception):
    """A problem that the user can fix. Its message names the cause, and is shown alone."""
