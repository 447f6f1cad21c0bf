"""Strategies: drawn from the paths that runs take, and weighted by reward."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class StrategySettings:
    """How paths are mapped and strategies induced."""

    machine: Path | None = None
    llm_url: str | None = None
    llm_model: str | None = None
