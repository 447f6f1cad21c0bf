"""Suggesting text actions: each example proposes the way to its next goal, and the examples vote."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

from emg_neo4j.graph.phrases import phrase_of
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.suggestions.atlas import Atlas
from emg_neo4j.suggestions.clues import branch_for, clues_of
from emg_neo4j.suggestions.consensus import Consensus
from emg_neo4j.suggestions.follower import Follower
from emg_neo4j.suggestions.guesses import Guesses
from emg_neo4j.suggestions.menu import Candidates
from emg_neo4j.suggestions.orders import Orders
from emg_neo4j.suggestions.proposals import Proposer
from emg_neo4j.suggestions.scene import Scene
from emg_neo4j.suggestions.script import headline, is_text, script_of

_FOLLOWED = 20  # examples
_VOTERS = 6
_SMALLEST_SHARE = 0.03  # of the best example's weight, for another to be heard

Vote = tuple[str, float, str]  # an action, its weight, and the run that it comes from


class Pilot:
    def __init__(self, task: str, examples: Sequence[tuple[Run, float]]) -> None:
        self._scene = Scene(task)
        scripts = [(script_of(run), run.success, similarity) for run, similarity in examples]
        self._atlas = Atlas([script for script, _, _ in scripts])
        followers = [Follower(script, self._scene, near) for script, won, near in scripts if won and script.goals]
        followers.sort(key=lambda follower: -follower.prior)
        self._followers = followers[:_FOLLOWED]
        failures = [script for script, won, _ in scripts if won is False]
        self._consensus = Consensus(self._followers, failures, self._atlas)
        self._orders = Orders(task, [script for script, won, _ in scripts if won])

    def observe(self, text: str) -> None:
        scene = self._scene
        if not scene.here and not scene.results:
            scene.here = self._atlas.named(headline(text))
            scene.progress()
        scene.observe(text)
        scene.prompt = text

    def push(self, step: NormalStep) -> None:
        scene = self._scene
        if not is_text(step):
            return
        phrase, origin = phrase_of(str(step.written)), scene.here
        if not step.valid:
            scene.refuse(phrase)
            return
        if phrase.is_move:
            scene.move(phrase, self._atlas.reached(phrase, step.result), step.result)
            self._atlas.travelled(origin, phrase, scene.here)
        scene.act(phrase, step.result)
        self._orders.push(phrase)
        weights = [follower.weight for follower in self._followers]
        reached = [follower.push(phrase, step.result) for follower in self._followers]
        if phrase.things and max(compress(weights, reached), default=0) >= 0.2 * max(weights, default=1):
            scene.progress()
        scene.prompt = step.result

    def votes(self, candidates: Sequence[str] | None) -> Iterator[Vote]:
        scene, atlas = self._scene, self._atlas
        if not self._followers:
            return
        open_now = (text for text in candidates or () if phrase_of(text) not in scene.refused)
        if ordered := list(self._orders.votes(open_now)):
            yield from ordered
            return
        menu = Guesses(atlas, scene) if candidates is None else Candidates(candidates, atlas, scene)
        proposer = Proposer(menu, scene, atlas, self._consensus)
        ranked = sorted(self._on_the_right_branch(), key=lambda follower: -follower.weight)
        votes, total, sure = [], 0.0, 0
        for follower in ranked:
            if sure == _VOTERS or follower.weight < _SMALLEST_SHARE * ranked[0].weight:
                break
            proposals = proposer.proposals(follower)
            # An example that is at a loss takes no seat from one that knows this situation.
            sure += max(proposals.values(), default=0) >= 0.5 or candidates is None
            total += follower.weight
            votes += [(phrase, trust * follower.weight, follower.script.id) for phrase, trust in proposals.items()]
        yield from ((menu.written(phrase), weight / total, run_id) for phrase, weight, run_id in votes)

    def _on_the_right_branch(self) -> list[Follower]:
        """The followers, less those about to make a choice that the evidence is against."""
        lead = max(self._followers, key=lambda follower: follower.weight)
        goal = next((goal for goal in lead.pending[:2] if goal.phrase.things), None)
        if goal is None or not lead.demands[goal] or goal is not lead.pending[0]:
            return self._followers
        choices, verb, demand = {}, goal.phrase.verb, lead.demands[goal]
        for follower in self._followers:
            if goals := [g for g in follower.pending if g.phrase.verb == verb and follower.demands[g]]:
                choices[follower] = next((g for g in goals if follower.demands[g] == demand), goals[-1])
        branches = {follower: follower.demands[choice] for follower, choice in choices.items()}
        if len(counts := Counter(branches.values())) < 2 or counts.total() < 4:
            return self._followers
        cases = tuple((f.clues(choice), branches[f], f.prior**0.25) for f, choice in choices.items())
        branch = branch_for(clues_of(self._scene.task, self._scene.results), cases)
        return [follower for follower in choices if branches[follower] == branch] or self._followers
