"""`emg train`."""


def train() -> None:
    """Train the strategies' weights."""
