"""A closed-loop benchmark on ScienceWorld's "easy" setting: learn on training variations, and play unseen ones.

    python scripts/bench_scienceworld.py --cache FOLDER
    python scripts/bench_scienceworld.py --cache FOLDER --model NAME [--base-url URL]

The agents:
    none        picks a valid action at random
    replay      repeats the actions of the successful run with the most similar task text
    successes   takes the first action that `suggest` picks among the valid ones; the memory has only successes
    memory      the same, with the failed runs in the memory too
    model       an OpenAI-compatible model (OPENAI_API_KEY), by itself
    guided      that model with the memory's guidance, suggestions and cautions

A run ends when the simulator says so, at the step limit, or when its agent has no action to offer.
"""

import argparse
import json
import random
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from bench_support import memory_of, nearest_run
from simulator import World, training_runs, write_runs

from emg_neo4j import Memory, read_trajectories

STEP_LIMIT = 100
RULES = (
    "You act in a text simulation of a house. Answer with one command and nothing else. "
    "The forms of command are: {forms}.\n\n{task}"
)


class Agent:
    """Plays one run. `act` gives the next action, or None to give up."""

    def __init__(self, world: World) -> None:
        self.world = world

    def act(self) -> str | None:
        raise NotImplementedError

    def record(self, action: str, result: str) -> None:
        pass


class RandomAgent(Agent):
    def act(self) -> str:
        world = self.world
        rng = random.Random(f"{world.task_type}-{world.variation}-{len(world.steps)}")
        return rng.choice(sorted(world.valid_actions()))


class ReplayAgent(Agent):
    def __init__(self, world: World, successes: list) -> None:
        super().__init__(world)
        self._actions = (step.action for step in nearest_run(world.task, successes).steps)

    def act(self) -> str | None:
        return next(self._actions, None)


class SuggestAgent(Agent):
    """Knows nothing of the simulator but its list of valid actions."""

    def __init__(self, world: World, memory: Memory, timings: list[float] | None = None) -> None:
        super().__init__(world)
        self.episode = memory.episode(world.task, observation=world.opening)
        self._timings = [] if timings is None else timings

    def act(self) -> str | None:
        candidates = self.world.valid_actions()
        start = time.thread_time()
        suggestions = self.episode.suggest(candidates)
        self._timings.append(time.thread_time() - start)
        return suggestions[0].action if suggestions else None

    def record(self, action: str, result: str) -> None:
        self.episode.record(action, result)


class ModelAgent(Agent):
    """With a memory, the model also gets guidance, suggestions, and a second try after a caution."""

    def __init__(self, world: World, client, model: str, memory: Memory | None = None) -> None:
        super().__init__(world)
        self._client, self._model = client, model
        self._episode = memory.episode(world.task, observation=world.opening) if memory else None
        rules = RULES.format(forms=", ".join(world.action_forms()), task=world.task)
        if memory:
            rules += "\n\n" + memory.recall(world.task).text
        self._messages = [{"role": "system", "content": rules}]
        self._latest = world.opening

    def act(self) -> str | None:
        if self._episode is None:
            return self._ask(self._latest)
        suggested = "; ".join(each.action for each in self._episode.suggest(self.world.valid_actions(), limit=3))
        action = self._ask(self._latest + (f"\n\nSimilar runs suggest: {suggested}" if suggested else ""))
        caution = action and self._episode.check(action)
        return self._ask(f"Caution: {caution.reason} Repeat the command, or give another.") if caution else action

    def record(self, action: str, result: str) -> None:
        self._latest = result
        if self._episode:
            self._episode.record(action, result)

    def _ask(self, text: str) -> str | None:
        self._messages.append({"role": "user", "content": text})
        response = self._client.chat.completions.create(model=self._model, messages=self._messages, temperature=0)
        answer = (response.choices[0].message.content or "").strip()
        self._messages.append({"role": "assistant", "content": answer})
        return answer.splitlines()[-1].strip("`> ") if answer else None


def play(world: World, agent: Agent, step_limit: int = STEP_LIMIT) -> dict:
    """Let an agent play the run that `world` has started."""
    while not world.over and len(world.steps) < step_limit and (action := agent.act()):
        agent.record(action, world.step(action))
    return {
        "task_type": world.task_type,
        "variation": world.variation,
        "steps": len(world.steps),
        "score": max(world.score, 0),  # a fatal mistake loses all that was gained
        "best_score": world.best_score,
    }


def cached_training_runs(world: World, task_types: list[str], variations: int, cache: Path) -> list:
    cache.mkdir(parents=True, exist_ok=True)
    files = [cache / f"{task_type}-{variations}.jsonl" for task_type in task_types]
    for task_type, file in zip(task_types, files, strict=True):
        if not file.exists():
            print(f"recording {task_type}", file=sys.stderr)
            write_runs(training_runs(world, task_type, variations), file)
    return list(read_trajectories(files))


def summary(results: list[dict]) -> dict:
    return {
        "runs": len(results),
        "mean_score": round(statistics.mean(result["score"] for result in results), 1),
        "mean_best_score": round(statistics.mean(result["best_score"] for result in results), 1),
        "solved": sum(result["score"] == 100 for result in results),
    }


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", type=Path, required=True, help="where the training runs are kept")
    parser.add_argument("--train", type=int, default=20, help="training variations of each task type")
    parser.add_argument("--variations", type=int, default=5, help="variations played of each task type")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--types", nargs="+", help="task types (default: all 30)")
    parser.add_argument("--agents", nargs="+", choices=["none", "replay", "successes", "memory", "model", "guided"])
    parser.add_argument("--steps", type=int, default=STEP_LIMIT, help="the step limit")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--out", type=Path, help="a JSON Lines file for the result of each run")
    options = parser.parse_args()
    options.agents = options.agents or (
        ["model", "guided"] if options.model else ["none", "replay", "successes", "memory"]
    )
    if {"model", "guided"} & set(options.agents) and not options.model:
        parser.error("the agents 'model' and 'guided' need --model")
    return options


def agent_maker(name: str, runs: list, options: argparse.Namespace, stack: ExitStack, timings: list[float]):
    successes = [run for run in runs if run.success]
    if name == "none":
        return RandomAgent
    if name == "replay":
        return lambda world: ReplayAgent(world, successes)
    memory = None if name == "model" else stack.enter_context(memory_of(successes if name == "successes" else runs))
    if name in ("successes", "memory"):
        return lambda world: SuggestAgent(world, memory, timings)
    from openai import OpenAI

    client = OpenAI(base_url=options.base_url)
    return lambda world: ModelAgent(world, client, options.model, memory)


def main() -> None:
    options = arguments()
    world = World()
    task_types = options.types or world.task_types
    runs = cached_training_runs(world, task_types, options.train, options.cache)
    tasks = [(kind, n) for kind in task_types for n in world.variations(kind, options.split, options.variations)]
    with ExitStack() as files:
        out = options.out and files.enter_context(options.out.open("w", encoding="utf-8"))
        for name in options.agents:
            results, timings = [], []
            with ExitStack() as stack:
                make = agent_maker(name, runs, options, stack, timings)
                for task in tasks:
                    world.start(*task)
                    results.append({"agent": name} | play(world, make(world), options.steps))
                    print(json.dumps(results[-1]), file=out or sys.stderr, flush=True)
            speed = {"suggest_median_ms": round(1000 * statistics.median(timings), 2)} if timings else {}
            print(json.dumps({"agent": name} | summary(results) | speed), flush=True)


if __name__ == "__main__":
    main()
