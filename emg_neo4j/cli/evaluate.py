"""`emg evaluate`."""


def evaluate() -> None:
    """Measure."""
