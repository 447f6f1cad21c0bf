"""A map of places and the moves between them."""

from collections import deque

from emg_neo4j.graph.phrases import Name, Phrase, phrase_of

_OPPOSITES = (("north", "south"), ("east", "west"), ("up", "down"))


class Roads:
    """Every road is taken to lead both ways."""

    def __init__(self) -> None:
        self.is_consistent = True  # until one direction has led from one place to two
        self._exits: dict[Name, dict[Phrase, Name]] = {}
        self._links: dict[Name, set[Name]] = {}
        self._distances: dict[Name, dict[Name, int]] = {}

    def add(self, origin: Name, move: Phrase, place: Name) -> None:
        exits = self._exits.setdefault(origin, {})
        self.is_consistent &= not move.is_directional or exits.get(move, place) == place
        exits[move] = place
        if move.is_directional and (back := _opposite(move)) != move:
            self._exits.setdefault(place, {}).setdefault(back, origin)
        if place not in self._links.setdefault(origin, set()):
            self._links[origin].add(place)
            self._links.setdefault(place, set()).add(origin)
            self._distances = {}

    def exits(self, place: Name) -> dict[Phrase, Name]:
        return self._exits.get(place, {})

    def neighbours(self, place: Name) -> list[Name]:
        return sorted(self._links.get(place, ()))

    def distances_to(self, goal: Name) -> dict[Name, int]:
        if goal not in self._distances:
            distances = self._distances[goal] = {goal: 0}
            queue = deque([goal])
            while queue:
                place = queue.popleft()
                for other in self._links.get(place, set()).difference(distances):
                    distances[other] = distances[place] + 1
                    queue.append(other)
        return self._distances[goal]


def _opposite(move: Phrase) -> Phrase:
    text = str(move)
    for one, other in _OPPOSITES:
        text = text.replace(one, other) if one in text else text.replace(other, one)
    return phrase_of(text)
