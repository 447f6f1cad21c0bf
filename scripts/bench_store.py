"""Ingest and recall beside neo4j-agent-memory's reasoning traces: one server, one embedder, one run.

    pip install neo4j-agent-memory
    python scripts/bench_store.py --data DATA

The peer runs at its fastest: no LLM, no extractor, no step embeddings, and eight writers. It embeds each task as
it stores it, which we do in `learn`, so our rate is given both alone and with that stage's time added.
Both sides first store some other runs and answer some other queries, to warm the server up. The queries are the
tasks' texts, reworded so that neither side has seen them, and the sides take turns, since a machine's speed drifts.
We keep the vectors of recent queries, so a repeated one is timed apart.
"""

import argparse
import asyncio
import json
import logging
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from bench_support import Stages, scratch_server, seconds
from neo4j_agent_memory import MemoryClient, MemorySettings

from emg_neo4j import Memory, ToolCall, read_trajectories
from emg_neo4j.similarity.embedding import default_embedder

WRITERS = 8
QUERIES = 90
WARM_UP = ["Hurry.", "Go on.", "Be quick."]  # endings of the queries
MEASURED = ["Thanks.", "Now.", "Take care."]


class SameEmbedder:
    dimensions = 384

    async def embed(self, text):
        return default_embedder([text])[0].tolist()

    async def embed_batch(self, texts):
        return [vector.tolist() for vector in default_embedder(texts)]


async def store_trace(traces, run, writers):
    async with writers:
        trace = await traces.start_trace("bench", run.task)
        for step in run.steps:
            added = await traces.add_step(
                trace.id, action=str(step.action), observation=step.result, generate_embedding=False
            )
            if isinstance(step.action, ToolCall):
                await traces.record_tool_call(added.id, step.action.name, step.action.arguments)
        await traces.complete_trace(trace.id, success=run.success)


async def peers_rate(traces, runs):
    writers = asyncio.Semaphore(WRITERS)
    await asyncio.gather(*(store_trace(traces, run, writers) for run in runs[:50]))
    start = time.perf_counter()
    await asyncio.gather(*(store_trace(traces, run, writers) for run in runs[50:]))
    return len(runs[50:]) / (time.perf_counter() - start)


def our_rates(memory, path):
    with Memory(f"{memory.namespace}-warm-up") as other:
        other.ingest(read_trajectories(path))
        other.learn()
    ingest = seconds(memory.ingest, read_trajectories(path))
    stages = Stages()
    learn = seconds(lambda: memory.learn(progress=stages))
    runs = memory.stats().runs
    return {
        "ingest, runs/s": runs / ingest,
        "ingest and embedding, runs/s": runs / (ingest + stages["Embedding tasks"]),
        "learn, runs/s": runs / learn,
    }


async def query_times(traces, memory, tasks, endings):
    times = defaultdict(list)
    for query in (f"Please: {task} {ending}" for ending in endings for task in tasks):
        start = time.perf_counter()
        for trace in await traces.get_similar_traces(query, limit=3, threshold=0.5):
            await traces.get_trace_with_steps(trace.id)
        times["peer's search and fetch"].append(time.perf_counter() - start)
        times["recall of a new query"].append(seconds(memory.recall, query))
        times["recall of a repeated query"].append(seconds(memory.recall, query))
        times["embedding a query"].append(seconds(default_embedder, [query]))
    return {f"{name}, ms": 1000 * median(each) for name, each in times.items()}


async def measure(address, path):
    settings = MemorySettings(
        neo4j={"uri": address.uri, "username": address.username, "password": address.password},
        embedding={"provider": "custom", "dimensions": SameEmbedder.dimensions},
        extraction={"extractor_type": "none"},
        llm=None,
    )
    runs = list(read_trajectories(path))
    tasks = list(dict.fromkeys(run.task for run in runs))[:QUERIES]
    async with MemoryClient(settings, embedder=SameEmbedder()) as client:
        with Memory(path.stem) as memory:
            rates = {"peer's ingest, runs/s": await peers_rate(client.reasoning, runs)} | our_rates(memory, path)
            await query_times(client.reasoning, memory, tasks, WARM_UP)
            return rates | await query_times(client.reasoning, memory, tasks, MEASURED)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds native/")
    arguments = parser.parse_args()
    logging.getLogger("neo4j").setLevel(logging.ERROR)  # the peer's writers deadlock, and each retry is logged
    with scratch_server() as address:
        for path in sorted((arguments.data / "native").glob("*.jsonl")):
            figures = asyncio.run(measure(address, path))
            print(path.stem, json.dumps({name: round(value, 1) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()
