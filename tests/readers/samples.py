"""One run, written in each format: a refused look-up, a corrected one, and a reply."""

import json

TASK = "Where is order 12?"
THOUGHT = "Let me look."
CALLS = [("a", {"id": "12"}, "Error: order not found"), ("b", {"id": "#12"}, "pending")]
ANSWER = "It is pending."

NATIVE = {
    "task": TASK,
    "steps": [
        {
            "observation": TASK,
            "action": {"name": "get_order", "arguments": {"id": "12"}},
            "result": CALLS[0][2],
        },
        {"action": {"name": "get_order", "arguments": {"id": "#12"}}, "result": "pending"},
        {"action": {"name": "reply", "arguments": {"text": ANSWER}}},
    ],
}


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def call(id, arguments, name="get_order"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def calling(*calls, text=None):
    return {"role": "assistant", "content": text, "tool_calls": list(calls)}


def result(id, text, **more):
    return {"role": "tool", "tool_call_id": id, "content": text, **more}


def exchange(opening, pair, closing):
    return [opening, *(message for step in CALLS for message in pair(*step)), closing]


OPENAI = exchange(
    user(TASK),
    lambda id, args, text: [calling(call(id, args), text=THOUGHT), result(id, text)],
    assistant(ANSWER),
)
RESPONSES = exchange(
    user(TASK),
    lambda id, args, text: [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": THOUGHT}]},
        {"type": "function_call", "call_id": id, "name": "get_order", "arguments": json.dumps(args)},
        {"type": "function_call_output", "call_id": id, "output": text},
    ],
    {"type": "message", **assistant([{"type": "output_text", "text": ANSWER}])},
)
ANTHROPIC = exchange(
    user([{"type": "text", "text": TASK}]),
    lambda id, args, text: [
        assistant([{"type": "tool_use", "id": id, "name": "get_order", "input": args}]),
        user([{"type": "tool_result", "tool_use_id": id, "content": [{"type": "text", "text": text}]}]),
    ],
    assistant(ANSWER),
)
BEDROCK = exchange(
    user([{"text": TASK}]),
    lambda id, args, text: [
        assistant([{"toolUse": {"toolUseId": id, "name": "get_order", "input": args}}]),
        user([{"toolResult": {"toolUseId": id, "content": [{"text": text}]}}]),
    ],
    assistant([{"text": ANSWER}]),
)
GEMINI = exchange(
    {"role": "user", "parts": [{"text": TASK}]},
    lambda id, args, text: [
        {"role": "model", "parts": [{"functionCall": {"name": "get_order", "args": args}}]},
        {
            "role": "user",
            "parts": [{"functionResponse": {"name": "get_order", "response": {"output": text}}}],
        },
    ],
    {"role": "model", "parts": [{"text": ANSWER}]},
)
LANGCHAIN = exchange(
    {"type": "human", "content": TASK},
    lambda id, args, text: [
        {"type": "ai", "content": "", "tool_calls": [{"name": "get_order", "args": args, "id": id}]},
        {"type": "tool", "content": text, "tool_call_id": id, "id": "message-1", "status": "success"},
    ],
    {"type": "ai", "content": ANSWER, "tool_calls": [], "invalid_tool_calls": []},
)
LANGCHAIN_DUMPS = [{"lc": 1, "type": "constructor", "id": ["langchain", "Message"], "kwargs": m} for m in LANGCHAIN]
PYDANTIC_AI = exchange(
    {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": TASK}]},
    lambda id, args, text: [
        {"kind": kind, "parts": [{"tool_name": "get_order", "tool_call_id": id, **part}]}
        for kind, part in [
            ("response", {"part_kind": "tool-call", "args": json.dumps(args)}),
            ("request", {"part_kind": "retry-prompt" if id == "a" else "tool-return", "content": text}),
        ]
    ],
    {"kind": "response", "parts": [{"part_kind": "text", "content": ANSWER}]},
)
GEN_AI = exchange(
    {"role": "user", "parts": [{"type": "text", "content": TASK}]},
    lambda id, args, text: [
        {
            "role": "assistant",
            "parts": [{"type": "tool_call", "id": id, "name": "get_order", "arguments": args}],
        },
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": id, "response": text}]},
    ],
    {"role": "assistant", "parts": [{"type": "text", "content": ANSWER}]},
)


def sharegpt(calls, returns, call_form="{}", result_form="{}"):
    def pair(id, args, text):
        written = json.dumps({"name": "get_order", "arguments": args})
        return [
            {"from": calls, "value": call_form.format(written)},
            {"from": returns, "value": result_form.format(text)},
        ]

    return {"conversations": exchange({"from": "human", "value": TASK}, pair, {"from": "gpt", "value": ANSWER})}


def react(id, args, text):
    return [
        f"Thought: {THOUGHT}\nAction: get_order\nAction Input: {json.dumps(args)}",
        f"Observation: {text}",
    ]


REACT = exchange(f"Question: {TASK}", react, f"Final Answer: {ANSWER}")
REACT_CHAT = [(assistant if n % 2 else user)(text) for n, text in enumerate([TASK, *REACT[1:]])]
ATIF = {
    "schema_version": "ATIF-v1.5",
    "steps": exchange(
        {"source": "user", "message": TASK},
        lambda id, args, text: [
            {
                "source": "agent",
                "message": THOUGHT,
                "tool_calls": [{"tool_call_id": id, "function_name": "get_order", "arguments": args}],
                "observation": {"results": [{"source_call_id": id, "content": text}]},
            }
        ],
        {"source": "agent", "message": ANSWER},
    ),
}
TAU2 = {
    "tasks": [{"id": "7", "user_scenario": {"instructions": {"reason_for_call": TASK}}}],
    "simulations": [
        {
            "id": "sim-1",
            "task_id": "7",
            "termination_reason": "user_stop",
            "reward_info": {"reward": 1.0},
            "messages": [assistant("Hi! How can I help?"), *OPENAI, user("###STOP###")],
        }
    ],
}


def model_calls(messages):
    """(number, what the model was shown, what it said) for each of the three calls."""
    return [(cut, messages[:cut], messages[cut]) for cut in (1, 3, 5)]


def at(second):
    return f"2026-01-01T00:00:{second:02}Z"


def span(number, attributes, trace="ab" * 16, parent=None, **more):
    ids = {"trace_id": trace, "span_id": f"s{number}", "parent_span_id": parent}
    return {**ids, "name": "span", "start_time": at(number), "attributes": attributes, **more}


def otlp(spans):
    def converted(span):
        attributes = [{"key": key, "value": {"stringValue": value}} for key, value in span["attributes"].items()]
        start = str(1767225600_000000000 + int(span["span_id"][1:]) * 10**9)
        return {
            "traceId": span["trace_id"],
            "spanId": span["span_id"],
            "startTimeUnixNano": start,
            "attributes": attributes,
        }

    return {"resourceSpans": [{"scopeSpans": [{"spans": list(map(converted, spans))}]}]}


def gen_ai(shown, said):
    messages = {"gen_ai.input.messages": json.dumps(shown), "gen_ai.output.messages": json.dumps([said])}
    return {"gen_ai.operation.name": "chat", **messages}


def flattened(prefix, messages, message_key, call_key):
    found = {}
    for number, message in enumerate(messages):
        start = f"{prefix}.{number}.{message_key}"
        found |= {start + key: value for key, value in message.items() if isinstance(value, str)}
        for made in message.get("tool_calls", ()):
            found[f"{start}tool_calls.0.{call_key.removesuffix('function.')}id"] = made["id"]
            found |= {f"{start}tool_calls.0.{call_key}{key}": value for key, value in made["function"].items()}
    return found


def open_inference(shown, said):
    return {
        "openinference.span.kind": "LLM",
        **flattened("llm.input_messages", shown, "message.", "tool_call.function."),
        **flattened("llm.output_messages", [said], "message.", "tool_call.function."),
    }


def open_llmetry(shown, said):
    messages = flattened("gen_ai.prompt", shown, "", "") | flattened("gen_ai.completion", [said], "", "")
    return {"llm.request.type": "chat", **messages}


def tool_span(number, arguments, text, **more):
    attributes = {"tool.name": "get_order", "input.value": json.dumps(arguments), "output.value": text}
    return span(number, {"openinference.span.kind": "TOOL", **attributes}, **more)


GEN_AI_SPANS = [span(n, gen_ai(shown, said)) for n, shown, said in model_calls(GEN_AI)]
TOOL_SPANS = [tool_span(2 * n + 2, args, text, parent="s0") for n, (_, args, text) in enumerate(CALLS)]
LANGFUSE = {
    "trace": {"id": "t1", "timestamp": at(0), "scores": [{"name": "solved", "value": 1}]},
    "observations": [
        {
            "id": f"o{n}",
            "traceId": "t1",
            "type": "GENERATION",
            "startTime": at(n),
            "input": json.dumps(shown),
            "output": said,
        }
        for n, shown, said in reversed(model_calls(OPENAI))
    ],
}
LANGSMITH = [
    {"id": f"r{n}", "trace_id": "t1", "dotted_order": f"{n}", **half}
    for n, shown, said in model_calls(LANGCHAIN_DUMPS)
    for half in (
        {"run_type": "llm", "start_time": at(n), "inputs": {"messages": [shown]}},
        {"outputs": {"generations": [[{"message": said}]]}},
    )
]

FORMATS = {
    "native": NATIVE,
    "OpenAI chat": {"messages": OPENAI},
    "a list of messages": OPENAI,
    "a request and its response": {
        "request": {"messages": OPENAI[:-1]},
        "response": {"choices": [{"message": OPENAI[-1]}]},
    },
    "OpenAI Responses": {"input": RESPONSES[:-1], "output": RESPONSES[-1:]},
    "Anthropic": {"system": "Be brief.", "messages": ANTHROPIC},
    "Bedrock": {"messages": BEDROCK},
    "Gemini": {"contents": GEMINI},
    "LangChain messages_to_dict": [{"type": message["type"], "data": message} for message in LANGCHAIN],
    "LangChain dumpd": LANGCHAIN_DUMPS,
    "LangGraph": {"values": {"messages": LANGCHAIN}},
    "Pydantic AI": PYDANTIC_AI,
    "ShareGPT": sharegpt("function_call", "observation"),
    "Hermes": sharegpt("gpt", "tool", "<tool_call>\n{}\n</tool_call>", "<tool_response>\n{}\n</tool_response>"),
    "ReAct": {"traj": "\n".join(REACT)},
    "ReAct in chat": {"messages": REACT_CHAT},
    "tau-bench": [{"task_id": 7, "reward": 1, "info": {"task": {"instruction": TASK}}, "traj": OPENAI}],
    "tau2-bench": TAU2,
    "ATIF": ATIF,
    "SWE-agent": {
        "environment": "main",
        "history": [user("A demonstration") | {"is_demo": True}, user(TASK)],
        "trajectory": [{"action": step["action"], "observation": step.get("result")} for step in NATIVE["steps"]],
    },
    "mini-swe-agent": {
        "trajectory_format": "mini-swe-agent-1.1",
        "messages": [*OPENAI, {"role": "exit", "content": ""}],
    },
    "OpenTelemetry GenAI": otlp(GEN_AI_SPANS),
    "OpenInference": [span(n, open_inference(*rest)) for n, *rest in model_calls(OPENAI)] + TOOL_SPANS,
    "OpenLLMetry": [span(n, open_llmetry(*rest)) for n, *rest in model_calls(OPENAI)],
    "tool spans alone": [*TOOL_SPANS, span(0, {"input.value": TASK, "output.value": ANSWER})],
    "Langfuse": LANGFUSE,
    "LangSmith": LANGSMITH,
}


def run(number=0, **fields):
    """A small native run."""
    return {"task": f"task {number}", "success": True, "steps": [{"action": "look"}], **fields}


def lines(*records):
    return "".join((record if isinstance(record, str) else json.dumps(record)) + "\n" for record in records)
