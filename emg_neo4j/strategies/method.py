"""How one namespace maps its runs: a machine of the user's or the built-in ones, and a threshold."""

from functools import cached_property

from emg_neo4j.graph.runs import Run
from emg_neo4j.strategies.machine import BUILT_IN, Machine, built_in
from emg_neo4j.strategies.paths import machine_for
from emg_neo4j.text import digest
from emg_neo4j.trajectory import Frozen


class Method(Frozen):
    machine: Machine | None
    similarity: float

    @cached_property
    def machines(self) -> dict[str, Machine]:
        return {self.machine.name: self.machine} if self.machine else {name: built_in(name) for name in BUILT_IN}

    @cached_property
    def machine_key(self) -> str:
        return digest([machine.key for machine in self.machines.values()])

    @property
    def key(self) -> str:
        return digest(self.machine_key, self.similarity)

    def machine_for(self, run: Run) -> Machine:
        return self.machine or machine_for(run)
