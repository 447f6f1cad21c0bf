"""Ingest and recall beside neo4j-agent-memory's reasoning traces: one server, one embedder, one run.

    pip install neo4j-agent-memory
    python scripts/bench_store.py --data DATA

The peer runs at its fastest: no LLM, no extractor, no step embeddings, and eight writers. It embeds each task as
it stores it, which we do in `learn`, so our rate is given both alone and with that stage's time added.
Both sides first store some other runs, to warm the server up. The queries are the tasks' texts, reworded so
that neither side has seen them. We keep the vectors of recent queries, so a repeated one is timed apart.
"""

import argparse
import asyncio
import json
import logging
import time
from pathlib import Path
from statistics import median

from bench_support import Stages, scratch_server, seconds
from neo4j_agent_memory import MemoryClient, MemorySettings

from emg_neo4j import Memory, ToolCall, read_trajectories
from emg_neo4j.similarity.embedding import default_embedder

WRITERS = 8
QUERIES = 90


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


async def peer(address, runs, queries):
    settings = MemorySettings(
        neo4j={"uri": address.uri, "username": address.username, "password": address.password},
        embedding={"provider": "custom", "dimensions": SameEmbedder.dimensions},
        extraction={"extractor_type": "none"},
        llm=None,
    )
    async with MemoryClient(settings, embedder=SameEmbedder()) as client:
        traces, writers = client.reasoning, asyncio.Semaphore(WRITERS)
        await asyncio.gather(*(store_trace(traces, run, writers) for run in runs[:50]))
        start = time.perf_counter()
        await asyncio.gather(*(store_trace(traces, run, writers) for run in runs[50:]))
        rate = len(runs[50:]) / (time.perf_counter() - start)
        times = []
        for query in [f"{query} Hurry." for query in queries] + queries:
            start = time.perf_counter()
            for trace in await traces.get_similar_traces(query, limit=3, threshold=0.5):
                await traces.get_trace_with_steps(trace.id)
            times.append(time.perf_counter() - start)
    return rate, median(times[len(queries) :])


def ours(name, path, queries):
    with Memory(f"{name}-warm-up") as memory:
        memory.ingest(read_trajectories(path))
        memory.learn()
    with Memory(name) as memory:
        ingest = seconds(memory.ingest, read_trajectories(path))
        stages = Stages()
        learn = seconds(lambda: memory.learn(progress=stages))
        for query in queries:
            memory.recall(f"{query} Hurry.")
        times = [seconds(memory.recall, query) for query in queries * 2]
        runs = memory.stats().runs
    return {
        "ingest, runs/s": runs / ingest,
        "ingest and embedding, runs/s": runs / (ingest + stages["Embedding tasks"]),
        "learn, runs/s": runs / learn,
        "recall of a new query, ms": 1000 * median(times[: len(queries)]),
        "recall of a repeated query, ms": 1000 * median(times[len(queries) :]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds native/")
    parser.add_argument("--no-peer", action="store_true", help="measure only our side")
    arguments = parser.parse_args()
    logging.getLogger("neo4j").setLevel(logging.ERROR)  # the peer's writers deadlock, and each retry is logged
    with scratch_server() as address:
        for path in sorted((arguments.data / "native").glob("*.jsonl")):
            runs = list(read_trajectories(path))
            queries = list(dict.fromkeys(f"Please: {run.task}" for run in runs))[:QUERIES]
            figures = {}
            if not arguments.no_peer:
                rate, search = asyncio.run(peer(address, runs, queries))
                figures = {"peer's ingest, runs/s": rate, "peer's search and fetch, ms": 1000 * search}
            figures |= ours(path.stem, path, queries)
            figures["embedding a query, ms"] = 1000 * median(seconds(default_embedder, [query]) for query in queries)
            print(path.stem, json.dumps({name: round(value, 1) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()
