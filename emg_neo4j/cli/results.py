"""Which results were taken for refusals. That is often a guess, and a dry run lets the user check it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from emg_neo4j.cli.output import table
from emg_neo4j.text import excerpt, plural

if TYPE_CHECKING:
    from emg_neo4j.graph.runs import NormalStep

_SHOWN = 5  # results of each kind
_WIDTH = 80


class Results:
    def __init__(self) -> None:
        self.refused: Counter[str] = Counter()
        self.accepted: Counter[str] = Counter()  # only short ones, since those may be refusals that were missed
        self.steps = 0

    def add(self, steps: Iterable["NormalStep"]) -> None:
        for step in steps:
            self.steps += 1
            if not step.valid:
                self.refused[excerpt(step.result, _WIDTH)] += 1
            elif 0 < len(step.result) <= _WIDTH:
                self.accepted[excerpt(step.result, _WIDTH)] += 1

    def commonest(self) -> list[tuple[int, bool, str]]:
        """How often, whether refused, and the text."""
        kinds = ((True, self.refused), (False, self.accepted))
        return [(count, refused, text) for refused, counts in kinds for text, count in counts.most_common(_SHOWN)]

    def to_record(self) -> dict[str, object]:
        rows = [{"result": text, "steps": count, "refused": refused} for count, refused, text in self.commonest()]
        return {"refused_steps": self.refused.total(), "commonest_results": rows}

    def lines(self) -> Iterator[str]:
        yield f"Refused: {self.refused.total():,} of {plural(self.steps, 'step')}."
        if rows := [(count, "yes" if refused else "no", text) for count, refused, text in self.commonest()]:
            yield from table([("Steps", "Refused", "Commonest short results"), *rows])
            yield "If a refusal was missed, name its wording under `refusals` in a --profile."
