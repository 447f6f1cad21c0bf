"""Paths and the tallies of moves, to and from the rows that Neo4j holds."""

from collections import Counter

from emg_neo4j.store.database import Row
from emg_neo4j.strategies.machine import action_name
from emg_neo4j.strategies.paths import Path, move_id
from emg_neo4j.strategies.votes import SIDES, Tally
from emg_neo4j.text import excerpt

_CAPTION = 80


def path_row(path: Path) -> Row:
    machine = path.machine.name
    return {
        "id": path.id,
        "name": excerpt(" → ".join(action_name(label) or label for label in path.states), _CAPTION),
        "machine": machine,
        "states": path.states,
        "moves": [move_id(machine, after, then) for after, labels in path.moves.items() for then in labels],
    }


def move_row(tally: Tally) -> Row:
    instead = sorted(+tally.instead)
    row: Row = {
        "id": tally.id,
        "name": f"{tally.after} → {tally.then}",
        "machine": tally.machine,
        "after": tally.after,
        "then": tally.then,
        "instead": instead or None,
        "instead_counts": [tally.instead[label] for label in instead] or None,
    }
    for side in SIDES:
        row |= {side: tally.counts[side] or None, f"{side}_runs": tally.samples.get(side) or None}
    return row


def tally_of(node: Row) -> Tally:
    sides = [side for side in SIDES if side in node]
    return Tally(
        node["machine"],
        node["after"],
        node["then"],
        Counter({side: node[side] for side in sides}),
        Counter(dict(zip(node.get("instead", ()), node.get("instead_counts", ()), strict=True))),
        {side: node.get(f"{side}_runs", []) for side in sides},
    )
