"""How ingest, learn, recall and memory grow with the store, on generated runs.

    python scripts/bench_scale.py --sizes 10000 100000

One namespace grows to each size in turn. Every task has a text of its own, one failed run and one successful run
of four or five tool calls. The costs at a size are those of the last 10,000 runs that lead up to it, or of all of
them if there are fewer. Another namespace is learned first, so that the smallest size does not pay for a cold
server. A namespace of 10 tasks sits beside them, and is checked against a search by brute force.
"""

import argparse
import json
import random
from itertools import count, islice
from statistics import median, quantiles

import numpy as np
import psutil
from bench_support import Stages, memory_of, scratch_server, seconds

from emg_neo4j import Memory
from emg_neo4j.similarity.embedding import default_embedder

MEASURED = 10_000
WARM_UP = 5_000
VERBS = ["renew", "cancel", "transfer", "upgrade", "suspend", "refund", "archive", "ship", "repair", "inspect"]
THINGS = ["policy", "ticket", "licence", "parcel", "booking", "invoice", "loan", "permit", "lease", "membership"]
KINDS = ["annual", "family", "student", "urgent", "overseas", "shared", "trial", "premium", "seasonal", "expired"]
PLACES = ["Lima", "Oslo", "Accra", "Hanoi", "Quito", "Riga", "Doha", "Perth", "Cork", "Kobe", "Lyon", "Pune"]


def task(number):
    pick = random.Random(number).choice
    verb, thing = pick(VERBS), pick(THINGS)
    return verb, thing, f"{verb} the {pick(KINDS)} {thing} R{number} in {pick(PLACES)}"


def runs_of(number):
    verb, thing, text = task(number)
    item, locked = f"R{number}", number % 2 == 0

    def call(name, result):
        return {"action": {"name": name, "arguments": {"id": item}}, "result": json.dumps(result)}

    start = [call("find_owner", {"owner": f"U{number}"}), call(f"get_{thing}", {"id": item, "locked": locked})]
    act, close = call(f"{verb}_{thing}", {"id": item, "done": True}), call("close_case", {"closed": True})
    if locked:
        good = [call("unlock", {"id": item, "locked": False}), act, close]
        bad = [call(f"{verb}_{thing}", {"error": "it is locked"}), close]
    else:
        good, bad = [act, close], [call(f"delete_{thing}", {"id": item, "done": True}), close]
    for success, steps in ((True, good), (False, bad)):
        yield {"task_id": number, "task": text, "success": success, "steps": start + steps}


def megabytes():
    """Resident memory of this process, and of it with its workers."""
    client = psutil.Process()
    workers = [child for child in client.children() if "loky" in " ".join(child.cmdline())]
    return [round(sum(each.memory_info().rss for each in group) / 1e6) for group in ([client], [client, *workers])]


def finds_its_own(small):
    """Whether the small namespace's similar tasks are the true ones, in order."""
    texts = [task(number)[2] for number in range(10)]
    query = f"please {texts[3]}"
    scores = np.array(default_embedder(texts)) @ default_embedder([query])[0]
    found = small.recall(query).similar
    expected = [texts[index] for index in np.argsort(-scores) if scores[index] >= 0.35]
    return bool(found) and [small.show(match.task).properties["text"] for match in found] == expected[:8]


def warm_up():
    with memory_of(run for number in range(WARM_UP // 2) for run in runs_of(number)) as memory:
        memory.recall(task(0)[2])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000], help="numbers of runs")
    parser.add_argument("--home", help="a folder to keep the store in, so that a later call can grow it further")
    arguments = parser.parse_args()
    with scratch_server(arguments.home), Memory("large") as memory, Memory("small") as small:
        held = memory.stats()
        runs, stored = (run for number in count(held.tasks) for run in runs_of(number)), held.runs
        small.ingest(run for number in range(10) for run in runs_of(number))
        small.learn()
        warm_up()
        for size in arguments.sizes:
            measured = min(MEASURED, size - stored)
            memory.ingest(islice(runs, size - stored - measured))
            memory.learn()
            ingest = seconds(memory.ingest, islice(runs, measured))
            stages = Stages()
            learn = seconds(lambda stages=stages: memory.learn(progress=stages))
            recalls = [seconds(memory.recall, task(-number)[2]) for number in range(1, 401)][100:]
            single = []
            for run in islice(runs, 20):
                memory.ingest([run])
                single.append(seconds(memory.learn))
            stored = size + len(single)
            with Memory("large") as fresh:
                cold = seconds(fresh.recall, task(-1)[2])
            figures = {
                "ingest, ms a run": round(1000 * ingest / measured, 2),
                "learn, ms a run": round(1000 * learn / measured, 2),
                "by stage": {stage: round(1000 * spent / measured, 2) for stage, spent in stages.items()},
                "recall of new queries, ms: median, 95%": [
                    round(1000 * value, 1) for value in (median(recalls), quantiles(recalls, n=20)[-1])
                ],
                "a new client's first recall, s": round(cold, 2),
                "learning one new run, s: median, worst": [round(median(single), 2), round(max(single), 2)],
                "resident MB: client, with workers": megabytes(),
                "the small namespace finds its own": finds_its_own(small),
            }
            print(f"{size:,} runs", *(f"\n  {name}: {value}" for name, value in figures.items()), flush=True)


if __name__ == "__main__":
    main()
