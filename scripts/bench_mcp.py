"""How long `emg mcp` takes to shake hands, recall and check, as the SDK's own client sees it over stdio.

    python scripts/bench_mcp.py --data DATA

The runs of two tasks in three are learned, in a namespace that is dropped afterwards. The other tasks are
asked for, each once, so that no answer comes from a cache. Times are by the wall clock, so use an idle machine.
"""

import argparse
import asyncio
import os
import secrets
import statistics
import sys
import time
from itertools import chain
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

from emg_neo4j import Memory, read_trajectories

SOURCES = ["corpora/tau-bench-airline", "corpora/tau-bench-retail", "corpora/alfworld-knowagent"]


async def timed(client, tool, arguments):
    start = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        sys.exit(result.content[0].text)
    return (time.perf_counter() - start) * 1000, result.structured_content


def summary(times):
    return f"median {statistics.median(times):.1f} ms, 95th percentile {statistics.quantiles(times, n=20)[-1]:.1f} ms"


async def measure(namespace, asked):
    arguments = ["-m", "emg_neo4j.cli", "mcp", "--read-only", "--namespace", namespace]
    start = time.perf_counter()
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:
        await client.list_tools()
        print(f"tools listed after {time.perf_counter() - start:.2f} s")
        await timed(client, "recall", {"task": "Put a clean mug on the desk."})
        print(f"first recall answered after {time.perf_counter() - start:.2f} s")

        (server,) = (child for child in psutil.Process().children() if "mcp" in child.cmdline())
        everything = []
        for source, tasks in asked.items():
            queries = {"stated task": [{"task": run.task} for run in tasks]}
            if "tau" in source:
                # The stated task is the simulated user's script. A live agent has only what that user says.
                openings = dict.fromkeys(run.steps[0].observation for run in tasks)
                queries["opening message"] = [{"messages": [{"role": "user", "content": text}]} for text in openings]
            for kind, calls in queries.items():
                before = sum(server.cpu_times()[:2])
                times, answers = zip(*[await timed(client, "recall", call) for call in calls], strict=True)
                served = sum(bool(answer["text"]) for answer in answers)
                busy = (sum(server.cpu_times()[:2]) - before) * 1000 / len(times)
                print(f"recall, {source}, {kind}: {summary(times)}")
                print(f"    {busy:.1f} ms of the MCP server's CPU each; {served} of {len(times)} given guidance")
                everything += times
        print(f"recall, all: {summary(everything)}")

        checks = []
        for run in chain(*asked.values()):
            *steps, last = run.model_dump(mode="json")["steps"]
            took, _ = await timed(client, "check", {"task": run.task, "steps": steps, "action": last["action"]})
            checks.append(took)
        print(f"check of a run's last step: {summary(checks)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--tasks", type=int, default=150, help="the most tasks to take from each corpus")
    options = parser.parse_args()

    stored, asked = [], {}
    for source in SOURCES:
        runs = list(read_trajectories(options.data / source))
        tasks = sorted({run.task for run in runs})
        tasks = tasks[:: -(-len(tasks) // options.tasks)]
        held_out = set(tasks[::3])
        stored += [run for run in runs if run.task in tasks and run.task not in held_out]
        asked[source] = list({run.task: run for run in runs if run.task in held_out}.values())

    with Memory(f"bench-mcp-{secrets.token_hex(4)}") as memory:
        try:
            memory.ingest(stored)
            memory.learn()
            print(f"{len(stored)} runs stored; load average {psutil.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
            asyncio.run(measure(memory.namespace, asked))
        finally:
            memory.drop()


if __name__ == "__main__":
    main()
