"""Record the runs that `emg demo` uses, by playing ScienceWorld: python scripts/record_demo.py"""

import argparse
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from simulator import World, write_runs

from emg_neo4j.trajectory import Trajectory

Mistake = Callable[[World, list[str]], list[str]]

TASKS_OF_A_TYPE = 3
LONGEST_PATH = 16


def first(path: list[str], start: str) -> int:
    return next(number for number, action in enumerate(path) if action.startswith(start))


def never_opens_the_door(world: World, path: list[str]) -> list[str]:
    walk = path[first(path, "go to")]
    return [walk, walk, "look around", walk]


def opens_the_door_late(world: World, path: list[str]) -> list[str]:
    door = first(path, "open door")
    return [*path[:door], path[door + 1], *path[door:]]


def focuses_on(thing: str) -> Mistake:
    return lambda world, path: [*path[: first(path, "focus on")], f"focus on {thing}"]


def skips(start: str) -> Mistake:
    return lambda world, path: [action for action in path if not action.startswith(start)]


def takes_the_other_box(world: World, path: list[str]) -> list[str]:
    boxes = re.findall(r"\w+ box", world.task)
    last = max(number for number, action in enumerate(path) if action.endswith(" box"))
    right = next(box for box in boxes if path[last].endswith(box))
    return [*path[:last], path[last].replace(right, next(box for box in boxes if box != right))]


# Each task gets its gold path, and two of its type's mistakes in turn.
MISTAKES: dict[str, list[Mistake]] = {
    "find-plant": [skips("pick up"), never_opens_the_door, focuses_on("bee hive"), opens_the_door_late],
    "find-animal": [focuses_on("axe"), opens_the_door_late, skips("pick up"), never_opens_the_door],
    "use-thermometer": [takes_the_other_box, skips("pick up thermometer"), opens_the_door_late],
    "chemistry-mix-paint-secondary-color": [skips("mix"), opens_the_door_late, never_opens_the_door],
}


def runs_of(world: World, task_type: str, mistakes: list[Mistake]) -> Iterator[Trajectory]:
    tasks: list[str] = []
    for variation in world.variations(task_type, "train", 60):
        world.start(task_type, variation, gold=True)
        path = world.gold_path
        if len(path) > LONGEST_PATH or not path[0].startswith("open door") or world.task in tasks:
            continue
        yield world.play(path)
        for turn in (2 * len(tasks), 2 * len(tasks) + 1):
            world.start(task_type, variation)
            yield world.play(mistakes[turn % len(mistakes)](world, path))
        tasks.append(world.task)
        if len(tasks) == TASKS_OF_A_TYPE:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "emg_neo4j/demo/runs.jsonl")
    world = World(simplifications="")
    runs = (run for task_type, mistakes in MISTAKES.items() for run in runs_of(world, task_type, mistakes))
    write_runs(runs, parser.parse_args().out)


if __name__ == "__main__":
    main()
