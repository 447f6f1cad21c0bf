"""Whether training finds planted strategies, through the public API and a real store.

    python scripts/bench_training.py [--seeds 10] [--episodes 500] [--noise 0.2 | --coin]

Runs are made up so that `learn` induces 30 equally supported strategies, one for each tool, two on each path. Every
family of tasks has seen every tool succeed, so the untrained graph knows nothing of what follows. For each family,
three strategies add 0.3 to the reward of 0.5, and take 0.3 from that of the next family. The rest do nothing.
Construction, training and testing each have tasks of their own.
"""

import argparse
import json
import random
import re
import statistics
import time
from itertools import product

from bench_support import memory_of

from emg_neo4j import Memory

FAMILIES = [
    "Refund the {} {} that the customer sent back to the shop",
    "Plant a row of {} flowers beside the garden {} and water the soil",
    "Compose a slow piano melody about a {} {} for the concert",
]
COLOURS = ["red", "green", "blue", "white", "black", "yellow", "grey", "brown", "pink", "purple", "orange", "silver"]
THINGS = ["lamp", "chair", "clock", "basket", "table", "bench", "mirror", "bucket", "ladder", "barrel", "box", "vase"]
TOOLS = [f"apply_{first}{second}" for first, second in product("bcdfg", ["ar", "el", "im", "on", "ux", "yl"])]
BUILT, TRAINED, TESTED = 15, 80, 40  # tasks of each family
PLANTED, EFFECT, BASE = 3, 0.3, 0.5


def run(task: str, tools: list[str], success: bool) -> dict:
    steps = [{"action": {"name": tool, "arguments": {}}, "result": "ok"} for tool in ["get_status", *tools]]
    return {"task": task, "steps": steps, "success": success}


def construction_runs(tasks: list[str], rng: random.Random) -> list[dict]:
    """Each task has two successes with a pair of tools each, and two failures that stop short."""
    pairs = [TOOLS[at : at + 2] for at in range(0, len(TOOLS), 2)]
    deck = rng.sample(pairs, len(pairs))
    runs = []
    for number, task in enumerate(tasks):
        for pair in (deck[number % len(deck)], deck[(number + 1) % len(deck)]):
            runs += [run(task, pair, True), run(task, pair[:1], False), run(task, [], False)]
    return runs


def advised(text: str) -> str | None:
    """The tool that a strategy advises. The agent knows only the text."""
    found = re.search(r", `(\w+)`", text)
    return found and found[1]


def strategies(memory: Memory, task: str) -> list[str | None]:
    return [advised(item.text) for item in memory.recall(task, max_tokens=5000).items if item.kind == "strategy"]


def split_tasks(family: str, rng: random.Random) -> list[list[str]]:
    tasks = [family.format(*words) for words in rng.sample(list(product(COLOURS, THINGS)), BUILT + TRAINED + TESTED)]
    return [tasks[:BUILT], tasks[BUILT:-TESTED], tasks[-TESTED:]]


def noisy(mean: float, rng: random.Random, options: argparse.Namespace) -> float:
    return float(rng.random() < mean) if options.coin else min(max(rng.gauss(mean, options.noise), 0), 1)


def planted(seed: int, options: argparse.Namespace) -> dict:
    rng = random.Random(seed)
    count = options.families
    built, trained, tested = zip(*(split_tasks(family, rng) for family in FAMILIES[:count]), strict=True)
    chosen = rng.sample(TOOLS, PLANTED * count)
    helpful = [chosen[number::count] for number in range(count)]

    def agent(task: dict, guidance) -> float:
        tool, family = advised(guidance.text), task["family"]
        return noisy(BASE + EFFECT * ((tool in helpful[family]) - (tool in helpful[family - 1])), rng, options)

    def helpful_first(memory: Memory) -> float:
        tests = [(task, family) for family in range(count) for task in tested[family]]
        return statistics.mean(next(iter(strategies(memory, task)), None) in helpful[family] for task, family in tests)

    with memory_of([run for tasks in built for run in construction_runs(tasks, rng)]) as memory:
        before = helpful_first(memory)
        tasks = [{"task": task, "family": family} for family in range(count) for task in trained[family]]
        memory.train(tasks, agent, episodes=options.episodes, seed=seed)
        timings = []
        for task in tested[0]:
            start = time.perf_counter()
            memory.recall(task)
            timings.append(1000 * (time.perf_counter() - start))
        found = {"strategies": memory.stats().strategies, "before": before, "after": helpful_first(memory)}
        return found | {"recall_ms": statistics.median(timings)}


def lone_harmful(seed: int, options: argparse.Namespace) -> dict:
    """The share of unseen tasks that are served the only strategy, which does harm."""
    rng = random.Random(seed)
    built, trained, tested = split_tasks(FAMILIES[0], rng)
    with memory_of([run(task, TOOLS[:used], bool(used)) for task in built for used in (0, 1)]) as memory:
        before = statistics.mean(bool(strategies(memory, task)) for task in tested)
        agent = lambda _, guidance: noisy(BASE - EFFECT * bool(guidance), rng, options)  # noqa: E731
        memory.train(trained, agent, episodes=options.episodes // 5, seed=seed)
        after = statistics.mean(bool(strategies(memory, task)) for task in tested)
    return {"harmful_served_before": before, "harmful_served_after": after}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--families", type=int, choices=[2, 3], default=2)
    parser.add_argument("--noise", type=float, default=0.2, help="the standard deviation of each reward")
    parser.add_argument("--coin", action="store_true", help="rewards of 0 or 1, with the same means")
    options = parser.parse_args()
    results = []
    for seed in range(options.seeds):
        results.append(planted(seed, options) | lone_harmful(seed, options))
        print(json.dumps({"seed": seed} | {name: round(value, 3) for name, value in results[-1].items()}), flush=True)
    print(json.dumps({name: round(statistics.mean(each[name] for each in results), 3) for name in results[0]}))


if __name__ == "__main__":
    main()
