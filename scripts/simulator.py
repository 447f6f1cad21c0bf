"""Playing ScienceWorld (Wang et al., 2022; PyPI `scienceworld`) and recording the runs."""

import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

from scienceworld import ScienceWorldEnv

from emg_neo4j.trajectory import Step, Trajectory


class World:
    """One simulator. It calls the server itself, as `env.step` lists every valid action at every step."""

    def __init__(self, simplifications: str = "easy") -> None:
        self._env = ScienceWorldEnv()
        self._server = self._env.server
        self._join = self._env._gateway.jvm.java.lang.String.join
        self._simplifications = simplifications
        self.task_types: list[str] = sorted(self._env.get_task_names())

    def variations(self, task_type: str, split: str, limit: int) -> list[int]:
        """A seeded sample of the "train", "dev" or "test" variations. A higher limit only adds to it."""
        self._env.load(task_type, 0, self._simplifications)
        variations: list[int] = getattr(self._env, f"get_variations_{split}")()
        random.Random(task_type).shuffle(variations)
        return variations[:limit]

    def start(self, task_type: str, variation: int, *, gold: bool = False) -> None:
        self._env.load(task_type, variation, self._simplifications, generateGoldPath=gold)
        self.task_type, self.variation = task_type, variation
        self.gold_path: list[str] = self._env.get_gold_action_sequence() if gold else []
        self.task: str = self._env.get_task_description()
        self.opening: str = self._server.step("look around")
        self.steps: list[Step] = []
        self.score = self.best_score = 0
        self.over = False

    def step(self, action: str) -> str:
        result: str = self._server.step(action)
        self.steps.append(Step(action=action, result=result, observation=None if self.steps else self.opening))
        self.score = round(100 * self._server.getScore())  # -100 after a fatal mistake
        self.best_score = max(self.best_score, self.score)
        self.over = self.score < 0 or self._server.getCompleted()
        return result

    def valid_actions(self) -> list[str]:
        # One string crosses to Python at once; a Java list takes a round trip for each item.
        return self._join("\n", self._server.getValidActionObjectCombinations()).split("\n")

    def action_forms(self) -> list[str]:
        return sorted(self._env.get_possible_actions())

    def play(self, actions: Iterable[str]) -> Trajectory:
        for action in actions:
            self.step(action)
            if self.over:
                break
        return self.run()

    def run(self) -> Trajectory:
        """What has been played since `start`."""
        return Trajectory(
            task=self.task,
            task_id=f"{self.task_type}-{self.variation}",
            steps=self.steps,
            reward=max(self.score, 0) / 100,
            tags=(self.task_type,),
        )


def with_mistake(world: World, path: list[str], rng: random.Random) -> Iterator[str]:
    """The path with one step left out, or swapped for a valid action of the same verb."""
    acting = [number for number, action in enumerate(path) if not action.startswith(("look", "wait"))]
    slip = rng.choice(acting)
    for number, action in enumerate(path):
        if number != slip:
            yield action
        elif rng.random() < 0.6:
            verb = action.split()[0]
            if others := sorted(other for other in world.valid_actions() if other.split()[0] == verb):
                yield rng.choice(others)


def training_runs(world: World, task_type: str, variations: int) -> Iterator[Trajectory]:
    """The gold path of each training variation, and a faulty agent's attempt at every other one."""
    for number, variation in enumerate(world.variations(task_type, "train", variations)):
        world.start(task_type, variation, gold=True)
        path = world.gold_path
        yield world.play(path)
        if number % 2 == 0:
            world.start(task_type, variation)
            yield world.play(with_mistake(world, path, random.Random(f"{task_type}-{variation}")))


def write_runs(runs: Iterable[Trajectory], path: Path) -> None:
    """Save in the native format, once every run has been played."""
    lines = [json.dumps(run.to_record(), ensure_ascii=False) + "\n" for run in runs]
    path.write_text("".join(lines), encoding="utf-8")
