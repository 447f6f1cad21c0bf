"""Strategies: drawn from the paths that runs take, and weighted by reward.

A machine maps each run onto a path. Each task votes on the moves of its paths. The moves' tallies give strategies.
"""

from dataclasses import dataclass, field
from os import PathLike

from emg_neo4j.errors import InputError


@dataclass(frozen=True)
class StrategySettings:
    """How paths are mapped and strategies induced. A namespace keeps its `machine` and `similarity` once given."""

    machine: str | PathLike[str] | None = None  # a TOML file, or "acting", "answering" or "auto"
    similarity: float | None = None  # the least score of a task whose success a task with only failures may borrow
    llm_url: str | None = None
    llm_model: str | None = None
    llm_key: str | None = field(default=None, repr=False)  # by default, EMG_LLM_KEY

    def __post_init__(self) -> None:
        if bool(self.llm_url) != bool(self.llm_model):
            raise InputError("To learn with an LLM, give both its endpoint (--llm-url) and its name (--llm-model).")
        if self.llm_url and not self.llm_url.lower().startswith(("http://", "https://")):
            raise InputError("The LLM's endpoint must start with http:// or https://.")
        if self.similarity is not None and not 0 <= self.similarity <= 1:
            raise InputError("similarity must be between 0 and 1.")
        if self.machine is not None:
            from emg_neo4j.strategies.machine import chosen_machine

            chosen_machine(self.machine)  # a faulty file is refused now, and not after the other stages of learning
