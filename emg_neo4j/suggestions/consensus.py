"""What the examples agree on: which goals are needed, where, on what things, and what ended failed runs."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from emg_neo4j.graph.phrases import Name
from emg_neo4j.suggestions.atlas import Atlas
from emg_neo4j.suggestions.follower import Follower, Key
from emg_neo4j.suggestions.script import Goal, Script

_OWN_SAY = 0.3  # an example's vote on where its own goal is, when all the examples together have 1
_MOST_WISHES = 4


class Consensus:
    """It rests on the tasks alone, and does not change during a run."""

    def __init__(self, followers: Sequence[Follower], failures: Sequence[Script], atlas: Atlas) -> None:
        self._atlas = atlas
        self._shares: dict[Key, float] = defaultdict(float)
        self._places: dict[Key, dict[Name, float]] = defaultdict(lambda: defaultdict(float))
        self._wishes: dict[tuple[Follower, Goal], list[Name]] = {}
        self.objects: dict[str, set[str]] = defaultdict(set)  # the words that each verb was used on
        total = sum(follower.prior for follower in followers)
        for follower in followers:
            firsts = {key: goal for goal, key in reversed(follower.keys.items())}
            for key, goal in firsts.items():
                self._shares[key] += follower.prior / total
                self.objects[key[0]].update(key[1])
                for place, say in self._own_places(follower, goal).items():
                    self._places[key][place] += say * follower.prior / total
        # A failed run that stops at a command which no success used was probably ended by it.
        endings = (script.goals[-1].phrase for script in failures if script.goals)
        used = {goal.phrase for follower in followers for goal in follower.script.goals}
        self.fatal = Counter((end.verb, end.content) for end in endings if not (end in used or end.is_look))

    def is_usual(self, follower: Follower, goal: Goal) -> bool:
        """Whether most of the examples have this goal."""
        return self._shares[follower.keys[goal]] >= 0.5

    def wishes(self, follower: Follower, goal: Goal) -> list[Name]:
        """The places where a goal is likeliest to be met in the live run."""
        if (follower, goal) not in self._wishes:
            votes = dict(self._places[follower.keys[goal]])
            for place, say in self._own_places(follower, goal).items():
                votes[place] = votes.get(place, 0) + say * _OWN_SAY
            self._wishes[follower, goal] = sorted(votes, key=lambda at: (-votes[at], at))[:_MOST_WISHES]
        return self._wishes[follower, goal]

    def _own_places(self, follower: Follower, goal: Goal) -> dict[Name, float]:
        """The goal's place in the live task's words, and, as its task may name it by chance, in its own."""
        place = self._atlas.named(goal.place) if goal.place == follower.script.start else goal.place
        bound = follower.bindings.choices.get(place) or [follower.bindings.name(place, learned=False)]
        return {place: 0.3} | dict.fromkeys(bound, 1.0)
