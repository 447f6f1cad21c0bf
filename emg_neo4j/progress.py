"""How long jobs tell their caller where they are."""

from collections.abc import Callable

# Called with a stage's name, how many of its items are done, and how many it has if that is known.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """The progress of a caller that did not ask for any."""
