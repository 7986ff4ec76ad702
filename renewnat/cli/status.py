"""`renewnat status`."""


def command() -> None:
    """Print the progress of the trainings and distillations in ./work."""
    from renewnat.study.status import status

    print(status())
