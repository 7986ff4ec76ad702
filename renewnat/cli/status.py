"""`renewnat status`."""


def command() -> None:
    """Print how the trainings and distillations in ./work stand."""
    from renewnat.study.status import status

    print(status())
