"""Closed-loop play, and the refusals that `check` catches, in TextWorld's quests and TextWorldExpress's games.

    pip install textworld textworld-express     # the second needs Java
    python scripts/bench_text_games.py [--games quests coin] [--train 30] [--test 20]

Each training game is played twice: by its gold path, and by an agent that slips in actions at the wrong time.
On unseen games, one agent only follows `suggest` over the valid actions, and another replays the nearest success.
"""

import argparse
import json
import random
import tempfile

import textworld
from bench_support import memory_of, nearest_run
from textworld_express import TextWorldExpressEnv

from emg_neo4j import Memory, Trajectory
from emg_neo4j.evaluation import replay
from emg_neo4j.graph.runs import Run

GAMES = ["quests", "coin", "mapreader", "simonsays", "peckingorder", "cookingworld", "twc", "arithmetic", "sorting"]
STEP_LIMIT = 50
SLIPS = 0.4  # of the steps


class Quests:
    """Generated quests of five steps in four rooms (Côté et al., 2018)."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def start(self, seed: int, fold: str) -> None:
        options = textworld.GameOptions()
        options.seeds, options.path = seed, f"{self._folder}/{fold}-{seed}.z8"
        options.nb_rooms, options.nb_objects, options.quest_length = 4, 10, 5
        infos = textworld.EnvInfos(admissible_commands=True, description=True, won=True, policy_commands=True)
        file, game = textworld.make(options)
        self._env = textworld.start(file, request_infos=infos)
        state = self._env.reset()
        self.task, self.opening, self.gold = game.objective, state.description, state.policy_commands
        self.valid, self.won, self.over = state.admissible_commands, False, False

    def step(self, action: str) -> str:
        state, _, self.over = self._env.step(action)
        self.valid, self.won = state.admissible_commands, state.won
        return state.feedback.rpartition(">")[0].strip()  # the rest is the prompt and the status line


class Express:
    """One of TextWorldExpress's games, as it is set by default (Jansen and Côté, 2023)."""

    def __init__(self, name: str) -> None:
        self._env = TextWorldExpressEnv(envStepLimit=1000)
        self._env.load(gameName=name, gameParams="")

    def start(self, seed: int, fold: str) -> None:
        self.opening, info = self._env.reset(seed=seed, gameFold=fold, generateGoldPath=True)
        self.task, self.gold = info["taskDescription"], self._env.getGoldActionSequence()
        self.valid, self.won, self.over = info["validActions"], False, False

    def step(self, action: str) -> str:
        result, _, self.over, info = self._env.step(action)
        self.valid, self.won = info["validActions"], info["tasksuccess"]
        return result


def recorded(game, seed: int, fold: str, slips: float) -> Trajectory:
    game.start(seed, fold)
    rng, seen, steps = random.Random(seed), set(game.valid), []
    for number, action in enumerate(game.gold):
        untimely = rng.choice([game.gold[number:], sorted(seen)])
        for each in [rng.choice(untimely), action] if rng.random() < slips else [action]:
            if not game.over:
                steps.append({"action": each, "result": game.step(each)})
                seen.update(game.valid)
    steps[0]["observation"] = game.opening
    return Trajectory(task=game.task, task_id=seed, steps=steps, success=game.won)


def wins_by_suggest(game, memory: Memory) -> bool:
    episode = memory.episode(game.task, observation=game.opening)
    for _ in range(STEP_LIMIT):
        if game.over or not (suggestions := episode.suggest(game.valid)):
            break
        episode.record(suggestions[0].action, game.step(suggestions[0].action))
    return game.won


def wins_by_replay(game, runs: list[Trajectory]) -> bool:
    for step in nearest_run(game.task, runs).steps[:STEP_LIMIT]:
        if not game.over:
            game.step(step.action)
    return game.won


def measure(game, options: argparse.Namespace) -> dict:
    runs = [recorded(game, seed, "train", slips) for seed in range(options.train) for slips in (0, SLIPS)]
    counts = dict.fromkeys(["solved", "solved_by_replay", "refused", "caught", "false_alarms"], 0)
    with memory_of(runs) as memory:
        for seed in range(20_000, 20_000 + options.test):
            game.start(seed, "test")
            counts["solved"] += wins_by_suggest(game, memory)
            game.start(seed, "test")
            counts["solved_by_replay"] += wins_by_replay(game, runs)
            run = Run.of(recorded(game, seed, "test", SLIPS))
            for number, episode in replay(memory, run):
                caution, valid = episode.check(run.steps[number].written), run.steps[number].valid
                counts["refused"] += not valid
                counts["false_alarms" if valid else "caught"] += caution is not None and caution.kind == "refusal"
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", nargs="+", choices=GAMES, default=GAMES)
    parser.add_argument("--train", type=int, default=30, help="training games of each kind")
    parser.add_argument("--test", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.games:
            game = Quests(folder) if name == "quests" else Express(name)
            print(json.dumps({"game": name, "played": options.test} | measure(game, options)), flush=True)


if __name__ == "__main__":
    main()
