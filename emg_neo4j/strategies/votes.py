"""What one task's paths say of each move, and the tallies of that over all tasks.

Only paths of one task, or of very similar ones, are ever compared, so a move is not credited for its tasks being easy.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from emg_neo4j.strategies.paths import Path, move_id

# A task's successes made the move and its failures did not (won), the reverse (lost), or both did (even).
# With a similar task's successes in their place, won is hinted and lost is doubted. With no failures it is plain.
Side = Literal["won", "lost", "even", "hinted", "doubted", "plain"]
SIDES: tuple[Side, ...] = get_args(Side)
SAMPLE = 4  # runs that a move is remembered by, on each side

_CLEAR = 0.25  # how much more often one outcome's runs must make a move than the other's
_FOLLOWED = 2  # successful paths; a task's rarer ones are too weak to lead anywhere
# Small beside the weights from paths to strategies. Each gets the other as its gradient, so a reward is first put
# down to the tasks nearby, and a strategy can be right for one family of tasks and wrong for another.
_PRIOR = 0.15
_FAILED_SHARE = 0.5
_BORROWED_SHARE = 0.5

Paths = Mapping[str, Path]  # by run


class Vote(NamedTuple):
    machine: str
    after: str
    then: str
    side: Side
    instead: str  # what the failed runs did in its place, if anything
    run: str  # one of the task's own

    @property
    def move(self) -> str:
        return move_id(self.machine, self.after, self.then)


def votes_of(successes: Paths, failures: Paths, borrowed: Paths) -> list[Vote]:
    good, bad = _choices(successes or borrowed), _choices(failures)
    votes: list[Vote] = []
    for situation, (reached, made) in good.items():
        if not failures:
            votes += (Vote(*situation, then, "plain", "", min(runs)) for then, runs in made.items() if successes)
        elif situation in bad:
            votes += _contrast(situation, reached, made, *bad[situation], own=bool(successes))
    return sorted(votes)


def _choices(paths: Paths) -> dict[tuple[str, str], tuple[list[str], dict[str, list[str]]]]:
    """For each machine and situation, the runs that reached it, and those that made each move there."""
    choices: dict[tuple[str, str], tuple[list[str], dict[str, list[str]]]] = defaultdict(lambda: ([], {}))
    for run, path in paths.items():
        for after, labels in path.moves.items():
            reached, made = choices[path.machine.name, after]
            reached.append(run)
            for then in labels:
                made.setdefault(then, []).append(run)
    return dict(choices)


def _contrast(
    situation: tuple[str, str],
    successful: list[str],
    good: dict[str, list[str]],
    failed: list[str],
    bad: dict[str, list[str]],
    *,
    own: bool,
) -> Iterator[Vote]:
    leads = {
        then: len(good.get(then, ())) / len(successful) - len(bad.get(then, ())) / len(failed) for then in good | bad
    }
    worst = min(leads, key=lambda then: (leads[then], then))
    instead = worst if leads[worst] <= -_CLEAR else ""
    for then, lead in leads.items():
        if lead >= _CLEAR:
            yield Vote(*situation, then, "won" if own else "hinted", instead, min(good[then] if own else failed))
        elif lead <= -_CLEAR:
            yield Vote(*situation, then, "lost" if own else "doubted", "", min(bad[then]))
        elif own and then in good:
            yield Vote(*situation, then, "even", "", min(good[then]))


def follows_of(successes: Paths, failures: Paths, borrowed: Paths) -> dict[str, float]:
    """The prior weight from a task to each path that speaks for it."""
    priors: dict[str, float] = defaultdict(float)
    for paths, limit, total in (
        (successes, _FOLLOWED, 1.0),
        (borrowed, _FOLLOWED, _BORROWED_SHARE),
        (failures, 1, _FAILED_SHARE * (1.0 if successes else _BORROWED_SHARE)),
    ):
        counts = Counter(path.id for path in paths.values())
        commonest = sorted(counts, key=lambda path: (-counts[path], path))[:limit]
        runs = sum(counts[path] for path in commonest)
        for path in commonest:
            priors[path] = max(priors[path], round(_PRIOR * total * counts[path] / runs, 4))
    return dict(sorted(priors.items()))


@dataclass
class Tally:
    """The votes on one move. Adding and taking back commute, so the order in which tasks arrive does not show."""

    machine: str
    after: str
    then: str
    counts: Counter[Side] = field(default_factory=Counter)
    instead: Counter[str] = field(default_factory=Counter)
    samples: dict[Side, list[str]] = field(default_factory=dict)  # the runs with the lowest ids

    @property
    def id(self) -> str:
        return move_id(self.machine, self.after, self.then)

    def change(self, added: Sequence[Vote], removed: Sequence[Vote]) -> list[Side]:
        """Returns the sides whose sample lost a run that only the stored votes can replace."""
        gone = {(vote.side, vote.run) for vote in removed}
        short = [
            side
            for side, runs in self.samples.items()
            if self.counts[side] > len(runs) and any((side, run) in gone for run in runs)
        ]
        for votes, sign in ((removed, -1), (added, 1)):
            for vote in votes:
                self.counts[vote.side] += sign
                self.instead[vote.instead] += sign * bool(vote.instead)
        for side in SIDES:
            kept = [run for run in self.samples.get(side, ()) if (side, run) not in gone]
            self.samples[side] = sorted([*kept, *(vote.run for vote in added if vote.side == side)])[:SAMPLE]
        return short
