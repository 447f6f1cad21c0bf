"""Strategies on real runs.

    python scripts/bench_strategies.py hotpot --data DATA         the strategies, leaks, and the time of recall
    python scripts/bench_strategies.py speed --data DATA          the time of the stage, as the store grows
    python scripts/bench_strategies.py scienceworld --cache FOLDER    frozen against trained weights, for each k

On ScienceWorld, a third of the runs get the wrong outcome. The graph is built on training variations, trained on dev
variations and tested on test variations. The agent takes the best action that `suggest` offers, after it has weighed
each by its strategies: by what their text says of that verb in the present situation (--by text), or by whether the
runs that it comes from took paths that support them (--by examples).
"""

import argparse
import json
import random
import re
import statistics
import time
from pathlib import Path

from bench_support import memory_of

from emg_neo4j import Memory, read_trajectories
from emg_neo4j.graph.actions import normalize_action
from emg_neo4j.graph.runs import Run
from emg_neo4j.learning.moves import path_row
from emg_neo4j.lessons.privacy import words_of
from emg_neo4j.strategies.paths import machine_for, path_of

TYPES = [
    "chemistry-mix-paint-secondary-color",
    "find-living-thing",
    "identify-life-stages-1",
    "lifespan-longest-lived-then-shortest-lived",
    "power-component",
    "test-conductivity",
    "use-thermometer",
]
TRUST = 3  # the factor by which a strategy raises or lowers a suggestion
STEP_LIMIT = 50
ON_THE_WAY = ("go", "teleport", "open", "close", "look", "examine", "wait", "inventory", "read")


def hotpot(options: argparse.Namespace) -> None:
    folder = options.data / "corpora/hotpotqa-fireact"
    runs = list(read_trajectories(folder))
    records = (record for file in folder.glob("*.json") for record in json.loads(file.read_bytes()).values())
    answers = {" ".join(words_of(str(record["gt"]))) for record in records if "gt" in record} - {"", "yes", "no"}
    unseen = sorted({run.task for run in runs})[::5]
    with memory_of([run for run in runs if run.task not in unseen]) as memory:
        strategies = [memory.show(each.id).properties for each in memory.lessons() if each.kind == "strategy"]
        for each in strategies:
            print(f"{each['support']:4} tasks, {each['confidence']:.2f}, {each['source']}: {each['text']}")
        said = " ".join(str(each[name]) for each in strategies for name in ("text", "summary", "principles", "errors"))
        timings, served = [], 0
        for task in unseen:
            start = time.perf_counter()
            served += any(item.kind == "strategy" for item in memory.recall(task).items)
            timings.append(1000 * (time.perf_counter() - start))
        result = {
            "runs": memory.stats().runs,
            "paths": memory.stats().paths,
            "answers": len(answers),
            "answers_in_strategies": sorted(each for each in answers if f" {each} " in f" {' '.join(words_of(said))} "),
            "unseen_questions": len(unseen),
            "served_a_strategy": served,
            "recall_median_ms": round(statistics.median(timings), 1),
        }
        print(json.dumps(result))


def timed_learn(memory: Memory) -> float:
    """Milliseconds from the start of the strategy stage to the end of `learn`."""
    starts = {}
    memory.learn(progress=lambda stage, *_: starts.setdefault(stage, time.perf_counter()))
    return 1000 * (time.perf_counter() - starts["Mapping paths"])


def speed(options: argparse.Namespace) -> None:
    runs = list(read_trajectories(options.data / "corpora/hotpotqa-fireact"))

    def copies(number: int) -> list:
        return [run.model_copy(update={"task_id": f"{run.task_id}-{number}"}) for run in runs]

    with memory_of(copies(0)) as memory:
        for number in range(1, options.copies):
            memory.ingest(copies(number))
            each = timed_learn(memory) / len(runs)
            singles = []
            for run in copies(-number)[:7]:
                memory.ingest(run)
                singles.append(timed_learn(memory))
            result = {"ms_a_run": round(each, 2), "ms_one_new_run": round(statistics.median(singles))}
            print(json.dumps({"runs": memory.stats().runs} | result), flush=True)


def by_text(suggestion, last: str | None, strategies: list) -> float:
    """What strategies such as "After `a` or `b`, `c` often works better than `d`." make of a verb."""
    verb, weight = normalize_action(suggestion.action).name, 1.0
    for sentence in re.split(r"(?<=\.) ", " ".join(each.text for each in strategies)):
        situation, _, claim = sentence.partition(", ")
        if situation.startswith("Early on") if last is None else re.search(f"`{last}`(?! is refused)", situation):
            advice, _, error = ("", "", claim) if "failure" in claim else claim.partition(" than ")
            # An error with more words round it, such as trying something unchecked, is not one of the verb itself.
            weight *= TRUST ** (advice.startswith(f"`{verb}`") - error.startswith(f"`{verb}`"))
    return weight


class Examples:
    """Weighs a suggestion by the runs that it comes from."""

    def __init__(self, memory: Memory) -> None:
        self._moves = {}
        for run in map(Run.of, memory.iter_runs()):
            self._moves[run.id] = set(path_row(path_of(run, machine_for(run)))["moves"])
        nodes = (memory.show(each.id).properties for each in memory.lessons() if each.kind == "strategy")
        self._strategies = {node["id"]: (node["moves"], -1 if "Beware" in node["summary"] else 1) for node in nodes}

    def __call__(self, suggestion, _: str | None, strategies: list) -> float:
        served = [self._strategies[each.id] for each in strategies]
        return statistics.mean(
            TRUST ** sum(sign for moves, sign in served if self._moves[run].intersection(moves))
            for run in suggestion.evidence
        )


class Player:
    """The simulator and `suggest` are deterministic, so what follows a sequence of actions is worked out once."""

    def __init__(self, world, memory: Memory, weigh) -> None:
        self._world, self._memory, self._weigh = world, memory, weigh
        self._seen: dict[tuple, tuple[int, list]] = {}
        self._at: tuple = ()

    def play(self, task: dict, strategies: list) -> float:
        history, last = (task["type"], task["variation"]), None
        while True:
            score, suggestions = self._seen.get(history) or self._visit(history)
            if not suggestions:
                return score / 100
            action = max(suggestions, key=lambda s: s.score * self._weigh(s, last, strategies)).action
            history += (action,)
            last = last if action.startswith(ON_THE_WAY) else normalize_action(action).name

    def _visit(self, history: tuple) -> tuple[int, list]:
        world = self._world
        if history[:-1] != self._at:
            world.start(*history[:2])
            self._episode = self._memory.episode(world.task, observation=world.opening)
        for action in history[2 + len(world.steps) :]:
            self._episode.record(action, world.step(action))
        self._at = history
        over = world.over or len(world.steps) >= STEP_LIMIT
        self._seen[history] = max(world.score, 0), [] if over else self._episode.suggest(world.valid_actions())
        return self._seen[history]


def scienceworld(options: argparse.Namespace) -> None:
    from bench_scienceworld import cached_training_runs
    from simulator import World

    world = World()
    runs = cached_training_runs(world, options.types, 20, options.cache)
    for number in random.Random(options.seed).sample(range(len(runs)), len(runs) // 3):
        wrong = not runs[number].success
        runs[number] = runs[number].model_copy(update={"success": wrong, "reward": float(wrong)})

    def tasks_of(split: str) -> list[dict]:
        tasks = []
        for kind in options.types:
            for variation in world.variations(kind, split, options.variations):
                world.start(kind, variation)
                tasks.append({"task": world.task, "type": kind, "variation": variation})
        return tasks

    training, testing = tasks_of("dev"), tasks_of("test")
    with memory_of(runs) as memory:
        player = Player(world, memory, by_text if options.by == "text" else Examples(memory))

        def agent(task: dict, guidance) -> float:
            return player.play(task, [item for item in guidance.items if item.kind == "strategy"])

        def test(weights: str) -> None:
            for k in (0, 1, 3, 5):
                scores = [agent(task, memory.recall(task["task"], strategies=k, max_tokens=5000)) for task in testing]
                changed = [score - player.play(task, []) for task, score in zip(testing, scores, strict=True)]
                result = {"weights": weights, "k": k, "mean_score": round(100 * statistics.mean(scores), 1)}
                result |= {"better": sum(each > 0 for each in changed), "worse": sum(each < 0 for each in changed)}
                print(json.dumps(result), flush=True)

        sizes = {"runs": len(runs), "training_tasks": len(training), "test_tasks": len(testing)}
        print(json.dumps(sizes | {"strategies": memory.stats().strategies}), flush=True)
        test("frozen")
        report = memory.train(training, agent, episodes=options.episodes, seed=options.seed)
        print(json.dumps({"gain": [round(point.reward - point.baseline, 2) for point in report.curve]}), flush=True)
        test("trained")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    parsers = {each: commands.add_parser(each.__name__) for each in (hotpot, speed, scienceworld)}
    for command, own in parsers.items():
        own.set_defaults(command=command)
        own.add_argument("--cache" if command is scienceworld else "--data", type=Path, required=True)
    parsers[speed].add_argument("--copies", type=int, default=5, help="of the corpus")
    parsers[scienceworld].add_argument("--types", nargs="+", default=TYPES)
    parsers[scienceworld].add_argument("--variations", type=int, default=5, help="of each type, to train and to test")
    parsers[scienceworld].add_argument("--episodes", type=int, default=300)
    parsers[scienceworld].add_argument("--by", choices=["text", "examples"], default="text")
    parsers[scienceworld].add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.command(options)


if __name__ == "__main__":
    main()
