"""Count the runs and actions of the public logs without the readers, and compare.

    python scripts/check_counts.py --data DATA

DATA holds corpora/, formats/ and native/. Each counter knows one folder's layout and shares no code with the
readers. It gives, for each run, its (tool calls or text actions, replies). A run with neither is not counted.
"""

import argparse
import json
import re
import sys
from itertools import dropwhile
from pathlib import Path

from emg_neo4j.readers import read_trajectories
from emg_neo4j.trajectory import ToolCall


def native(runs):
    return [(len(run["steps"]), 0) for run in runs]


def alfworld(runs):
    return [(len(re.findall(r"(?im)^>(?! ?(?:think|actionpath):)", run["traj"])), 0) for run in runs]


def hotpotqa(runs):
    texts = [run["traj"] for run in runs.values()]
    texts = [text if isinstance(text, str) else "\n".join(m["content"] for m in text) for text in texts]
    return [(text.count("\nAction:"), 0) for text in texts]


def chat(messages):
    after_greeting = dropwhile(lambda message: message["role"] != "user", messages)
    own = [message for message in after_greeting if message["role"] == "assistant"]
    names = [call.get("function", call)["name"] for message in own for call in message.get("tool_calls") or ()]
    return len(names) - names.count("think"), sum(not message.get("tool_calls") for message in own)


def anthropic(request):
    own = [[block["type"] for block in m["content"]] for m in request["messages"] if m["role"] == "assistant"]
    return [(sum(kinds.count("tool_use") for kinds in own), sum("tool_use" not in kinds for kinds in own))]


def responses(request):
    kinds = [item.get("role") or item["type"] for item in request["input"]]
    return [(kinds.count("function_call"), kinds.count("assistant"))]


def atif(document):
    calls = [len(step.get("tool_calls") or ()) for step in document["steps"] if step["source"] == "agent"]
    return [(sum(calls), calls.count(0))]


def mini_swe_agent(log):
    messages = log if isinstance(log, list) else log["messages"]
    blocks = [len(re.findall(r"```\w*bash\w*\n", m["content"])) for m in messages if m["role"] == "assistant"]
    return [(blocks.count(1), len(blocks) - blocks.count(1))]


# Which of a trace's model outputs are replies is a matter of reading, so only the calls are counted.
def langsmith(runs):
    return [(sum(run.get("run_type") == "tool" for run in runs), None)]


def langfuse(trace):
    outputs = json.dumps([o["output"] for o in trace["observations"] if o["type"] == "GENERATION"])
    return [(len(re.findall(r'"arguments\\?"', outputs)), None)]


def otel(spans):
    text = json.dumps(spans)
    calls = re.findall(r'"llm\.output_messages[\w.]+function\.name"', text)
    code = re.findall(r'"llm\.output_messages\.0\.message\.content", "value": \{"stringValue": "Thought:', text)
    return [(len(calls) + len(code), None)]


COUNTERS = {
    "native/*.jsonl": native,
    "corpora/alfworld*/*.jsonl": alfworld,
    "corpora/hotpotqa*/*.json": hotpotqa,
    "corpora/tau-bench*/**/*.json": lambda runs: [chat(run["traj"]) for run in runs],
    "corpora/tau2*/**/*.json": lambda results: [chat(run["messages"]) for run in results["simulations"]],
    "corpora/terminal*/**/*.json": lambda trial: atif(trial["trajectory"]),
    "formats/anthropic*/*.json": anthropic,
    "formats/atif/*.json": atif,
    "formats/langfuse/*.json": langfuse,
    "formats/langsmith/*.jsonl": langsmith,
    "formats/mini-swe-agent/*.traj.json": mini_swe_agent,
    "formats/openai-chat/*.json": lambda request: [chat(request["messages"])],
    "formats/openai-responses/*.json": responses,
    "formats/otel/*.json": otel,
    "formats/swe-agent/*.traj": lambda log: [(len(log["trajectory"]), 0)],
}


def counted(path, counter):
    with path.open(encoding="utf-8") as file:
        content = list(map(json.loads, file)) if path.suffix == ".jsonl" else json.load(file)
    return [run for run in counter(content) if any(run)]


def read(path):
    for run in read_trajectories(path, pending=True):
        replies = sum(isinstance(step.action, ToolCall) and step.action.is_reply for step in run.steps)
        yield len(run.steps) - replies, replies


def agree(expected, found):
    return len(expected) == len(found) and all(
        ours[0] == theirs[0] and ours[1] in (None, theirs[1]) for ours, theirs in zip(expected, found, strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    differing, files = [], 0
    print(f"{'':38}{'files':>6}{'runs counted':>14}{'read':>7}{'actions counted':>17}{'read':>7}{'replies':>9}")
    for pattern, counter in COUNTERS.items():
        paths, expected, found = sorted(data.glob(pattern)), [], []
        for path in paths:
            ours, theirs = counted(path, counter), list(read(path))
            differing += [] if agree(ours, theirs) else [path]
            expected += ours
            found += theirs
        files += len(paths)
        print(
            f"{pattern:38}{len(paths):6}{len(expected):14}{len(found):7}{sum(run[0] for run in expected):17}"
            f"{sum(run[0] for run in found):7}{sum(run[1] for run in found):9}"
        )
    print(f"{files - len(differing)} of {files} files agree, run by run", *differing, sep="\ndiffers: ")
    return 1 if differing or not files else 0


if __name__ == "__main__":
    sys.exit(main())
