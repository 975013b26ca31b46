"""What the package raises. Each message names the cause."""


class FusionSightError(Exception):
    """A project, model or camera cannot be used, or the recogniser has ended."""


class InputError(FusionSightError, ValueError):
    """An argument is wrong. The recogniser can go on being used."""
