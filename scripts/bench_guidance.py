"""The figures on tau-bench that `emg evaluate` cannot give, and the time of `check` and `suggest`.

    python scripts/bench_guidance.py --data DATA

Finding a task: one run of each task is left out, and its first user turns are the query.
Wrong writes: on tasks left out of learning, the writes of failed runs that are not among the benchmark's gold
actions. Those are read here, for scoring only.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from bench_key_edits import comparable, gold_by_task, writes
from bench_support import scratch_server

from emg_neo4j import Memory, read_trajectories
from emg_neo4j.evaluation import folds_of, opening_of, replay
from emg_neo4j.graph.runs import Run

TAU_BENCH = ["tau-bench-airline", "tau-bench-retail"]


def runs_in(folders):
    return sorted(map(Run.of, read_trajectories(folders)), key=lambda run: run.id)


def finding_a_task(name, runs, rounds):
    tasks = defaultdict(list)
    for run in runs:
        tasks[run.task_key].append(run)
    found = defaultdict(list)
    for number in range(rounds):
        left_out = {task[number % len(task)] for task in tasks.values() if len(task) > 1}
        with Memory(f"{name}-{number}") as memory:
            memory.ingest(run.trajectory for run in runs if run not in left_out)
            memory.learn()
            for run in left_out:
                for turns in (1, 3, 100):
                    similar = memory.recall(opening_of(run, turns)).similar
                    found[turns].append(bool(similar) and similar[0].task == run.task_key)
    shares = ", ".join(f"{mean(hits):.1%}" for hits in found.values())
    print(f"{name}: own task first with one turn, three and all: {shares} (of {len(found[3])})", flush=True)


def wrong_writes(folder):
    gold = {task: actions for path in folder.rglob("*.json") for task, actions in gold_by_task(path).items()}
    caught, times = [], defaultdict(list)
    for fold in folds_of(runs_in(folder), 3, Memory):
        for run in fold.unseen:
            right = {(action["name"], comparable(action["kwargs"])) for action in gold[run.trajectory.task_id]}
            made = writes(run.trajectory)
            for number, episode in replay(fold.memory, run):
                start = time.perf_counter()
                caution = episode.check(run.steps[number].written)
                checked = time.perf_counter()
                episode.suggest()
                times["check"].append(checked - start)
                times["suggest"].append(time.perf_counter() - checked)
                if not run.success and number in made and made[number] not in right:
                    caught.append(caution is not None and caution.kind == "risk")
    medians = ", ".join(f"{name} {1000 * median(spent):.2f} ms" for name, spent in times.items())
    print(f"{folder.name}: wrong writes caught {sum(caught)} of {len(caught)}; median {medians}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds corpora/")
    corpora = parser.parse_args().data / "corpora"
    with scratch_server():
        finding_a_task("tau-bench", runs_in([corpora / name for name in TAU_BENCH]), rounds=4)
        finding_a_task("tau2-bench", runs_in(corpora / "tau2-bench"), rounds=2)
        for name in TAU_BENCH:
            wrong_writes(corpora / name)


if __name__ == "__main__":
    main()
