"""How often the first suggestion, with no candidates, is what a successful run of an unseen task did next.

    python scripts/bench_next_action.py --data DATA

A quarter of each corpus's tasks is left out of the memory. The baseline repeats, step by step, the successful
run whose task's text is nearest. Refused steps and replies are not scored.
"""

import argparse
import json
import statistics
import time
from collections import Counter
from pathlib import Path

from bench_support import memory_of, nearest_run

from emg_neo4j import read_trajectories
from emg_neo4j.graph.actions import normalize_action
from emg_neo4j.graph.runs import Run, task_key

CORPORA = ["alfworld-knowagent", "tau-bench-retail", "tau-bench-airline"]


def is_scored(step) -> bool:
    return step.valid and step.action.type != "reply"


def measure(runs: list, quarter: int) -> dict:
    unseen = set(sorted({task_key(run) for run in runs})[quarter::4])
    training = [run for run in runs if task_key(run) not in unseen]
    hits, timings = Counter(), []
    with memory_of(training) as memory:
        for run in (run for run in runs if run.success and task_key(run) in unseen):
            episode = memory.episode(run.task, observation=run.steps[0].observation)
            replay = filter(is_scored, Run.of(nearest_run(run.task, training)).steps)
            for step in Run.of(run).steps:
                if is_scored(step):
                    start = time.thread_time()
                    suggestions = episode.suggest()
                    timings.append(time.thread_time() - start)
                    guesses = {"suggest": [normalize_action(each.action) for each in suggestions[:1]]}
                    guesses["replay"] = [each.action for each in [next(replay, None)] if each]
                    for name, actions in guesses.items():
                        hits[f"{name}_action"] += step.action in actions
                        hits[f"{name}_tool"] += any(action.name == step.action.name for action in actions)
                episode.record(step.written, step.result, valid=step.valid)
    shares = {name: round(count / len(timings), 2) for name, count in sorted(hits.items())}
    return {"steps": len(timings), **shares, "suggest_median_ms": round(1000 * statistics.median(timings), 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--quarter", type=int, choices=range(4), default=1, help="which tasks are left out")
    options = parser.parse_args()
    for corpus in CORPORA:
        runs = list(read_trajectories(options.data / "corpora" / corpus))
        print(json.dumps({"corpus": corpus} | measure(runs, options.quarter)), flush=True)


if __name__ == "__main__":
    main()
