"""How often the top key edit of a plain `diff` is a wrong or missing database write, on tau-bench.

    python scripts/bench_key_edits.py --data DATA

Every failed run is paired with every successful run of its task. A pair counts if the two runs' writes
differ. The gold actions are read here, for scoring only: `diff` gets runs without their metadata.
"""

import argparse
import ast
import hashlib
import json
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

from emg_neo4j.corrections import diff
from emg_neo4j.graph.runs import task_key
from emg_neo4j.readers import read_trajectories
from emg_neo4j.trajectory import ToolCall

# The benchmark's tools that change its database.
WRITES = ("book_", "cancel_", "exchange_", "modify_", "return_", "send_", "update_")
SOURCES = [
    "native/tau.jsonl",
    "corpora/tau-bench-airline",
    "corpora/tau-bench-retail",
    "corpora/tau2-bench",
]


def gold_by_task(path):
    """Each task's gold actions, by its id."""
    if path.suffix == ".jsonl":
        records = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        return {record["task_id"]: record["metadata"]["gold_actions"] for record in records}
    content = json.loads(path.read_text(encoding="utf-8"))
    if isinstance(content, dict):
        return {task["id"]: task["evaluation_criteria"]["actions"] for task in content["tasks"]}
    return {str(run["task_id"]): run["info"]["task"]["actions"] for run in content if "task" in run["info"]}


def comparable(value):
    """The value as the database sees it: lists of ids have no order, and flights are a number and a date."""
    if isinstance(value, str) and value.startswith("['"):
        value = ast.literal_eval(value)
    if isinstance(value, list):
        items = [comparable(item) for item in value]
        return tuple(sorted(items) if all(isinstance(item, str) for item in items) else items)
    if isinstance(value, dict):
        names = ("date", "flight_number") if "flight_number" in value else sorted(value)
        return tuple((name, comparable(value.get(name))) for name in names if value.get(name) != "")
    return value


def writes(run):
    """The writes that were carried out, by step."""
    return {
        number: (step.action.name, comparable(step.action.arguments))
        for number, step in enumerate(run.steps)
        if step.action.name.startswith(WRITES) and "Error:" not in step.result[:30]
    }


def disguised(run):
    """The run with meaningless tool names."""

    def renamed(call):
        name = "t" + hashlib.sha256(call.name.encode()).hexdigest()[:6]
        return call if call.is_reply else ToolCall(name=name, arguments=call.arguments)

    steps = tuple(step.model_copy(update={"action": renamed(step.action)}) for step in run.steps)
    return run.model_copy(update={"steps": steps})


def pairs(source):
    """Each pair whose writes differ, with the steps of its wrong writes and of its missed ones."""
    tasks, gold = defaultdict(list), {}
    for path in [source] if source.is_file() else sorted(source.rglob("*.json")):
        actions = gold_by_task(path)
        for run in read_trajectories(path):
            tasks[task_key(run)].append(run.model_copy(update={"metadata": {}}))
            gold[task_key(run)] = Counter(
                (action["name"], comparable(action.get("arguments", action.get("kwargs"))))
                for action in actions[run.task_id]
            )
    for task, runs in tasks.items():
        for failed, successful in product(runs, runs):
            if failed.success or not successful.success:
                continue
            ours, theirs = writes(failed), writes(successful)
            made = Counter(ours.values())
            wrong = {number for number, write in ours.items() if made[write] > gold[task][write]}
            missed = {number for number, write in theirs.items() if made[write] < gold[task][write]}
            if made != Counter(theirs.values()) and (wrong or missed):
                yield failed, successful, wrong, missed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds corpora/ and native/")
    parser.add_argument("--source", action="append", help="a path within it; by default, all four")
    parser.add_argument("--misses", action="store_true", help="print each top key edit that misses")
    options = parser.parse_args()
    print(f"{'source':<28}{'pairs':>6}{'real names':>14}{'meaningless':>14}")
    for source in options.source or SOURCES:
        total, hits = 0, [0, 0]
        for failed, successful, wrong, missed in pairs(options.data / source):
            total += 1
            for column, pair in enumerate([(failed, successful), (disguised(failed), disguised(successful))]):
                top = diff(*pair).key_edits[0]
                hit = top.failed_step in wrong or top.successful_step in missed
                hits[column] += hit
                if options.misses and not hit:
                    print(f"  task {failed.task_id}, {top.kind} {top.score}: {top.text}")
        print(f"{source:<28}{total:>6}" + "".join(f"{count / max(total, 1):>14.1%}" for count in hits))


if __name__ == "__main__":
    main()
