"""Finding a query by its name."""

from functools import cache
from pathlib import Path
from typing import LiteralString, cast

_PACKAGE = Path(__file__).parent.parent


def query_folder() -> Path:
    """cypher/ is inside the package in a wheel, and beside it in a checkout."""
    inside = _PACKAGE / "cypher"
    return inside if inside.is_dir() else _PACKAGE.parent / "cypher"


@cache
def query(name: str) -> LiteralString:
    return cast("LiteralString", (query_folder() / f"{name}.cypher").read_text(encoding="utf-8"))  # type: ignore[redundant-cast]
