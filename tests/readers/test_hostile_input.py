import copy
import gzip
import json
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from emg_neo4j.errors import InputError
from emg_neo4j.limits import MAX_RECORD, MAX_STEPS, MAX_TEXT
from emg_neo4j.readers import read_trajectories, streaming, trajectory_from_messages, user_turns
from tests.readers import samples
from tests.readers.samples import assistant, call, calling, lines, result, run, user

fuzz = settings(max_examples=80, suppress_health_check=list(HealthCheck))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)
CAPPED = """
import resource, sys
from emg_neo4j.readers import read_trajectories
resource.setrlimit(resource.RLIMIT_DATA, (500_000_000, 500_000_000))
for path in sys.argv[1:]:
    try:
        list(read_trajectories(path))
    except ValueError as error:
        print("limit of" in str(error) or "given up" in str(error))
"""


def nested(depth):
    return '{"task": "t", "success": true, "steps": [{"action": "a", "result": ' + "[" * depth + "]" * depth + "}]}"


@pytest.mark.parametrize(
    "record",
    [
        lambda: run(steps=[{"action": "a"}] * (MAX_STEPS + 1)),
        lambda: {"messages": [user("a"), assistant("b")] * (MAX_STEPS + 1), "success": True},
        lambda: run(task="x" * (MAX_TEXT + 1)),
        lambda: run(notes="x" * MAX_RECORD),
        lambda: nested(100),
        lambda: nested(100_000),
    ],
    ids=["steps", "messages", "text", "record", "nesting", "nesting past the parser's depth"],
)
def test_a_run_past_a_limit_is_refused_and_the_next_is_read(save, refused, record):
    runs, problems = refused(save(lines(record(), run()), "log.jsonl"))
    assert len(runs) == 1
    assert [(problem.place, "limit of" in problem.cause) for problem in problems] == [("line 1", True)]


def test_gzip_bombs_are_refused_under_a_memory_cap(save):
    good = lines(run(), run()).encode()
    shapes = [
        (b"", b"\0"),
        (b'["', b"a"),
        (b"[", b" "),
        (b"", b"["),
        (b"[[", b"[],"),
        (good, b"a"),
        (good, b"\n"),
        (good, b"{}\n"),
    ]
    # A gzip file may be many members, so each of these holds 2 GB or more.
    bombs = [gzip.compress(start) + gzip.compress(unit * 1_000_000) * 2000 for start, unit in shapes]
    paths = [save(bomb, f"{number}.gz") for number, bomb in enumerate(bombs)]
    assert subprocess.check_output([sys.executable, "-c", CAPPED, *paths], text=True).split() == ["True"] * len(shapes)


def test_awkward_text_stays_text(read):
    text = "'\"\\ \x00 \x1b[2J }) DETACH DELETE n // <script> Action: x " + "y" * 1_000_000
    (found,) = read([user(text), calling(call("a", {"q": text})), result("a", text + "\udc00")])
    assert (found.task, found.steps[0].action.arguments["q"]) == (text, text)
    assert found.steps[0].result == text + "\ufffd"


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def damaged(data, sample):
    sample = copy.deepcopy(sample)
    found = list(slots(sample))
    holder, key = found[data.draw(st.integers(0, len(found) - 1))]
    holder[key] = data.draw(JSON)
    return sample


@fuzz
@given(st.data(), st.sampled_from(list(samples.FORMATS.values())))
def test_a_damaged_record_never_costs_the_run_after_it(save, data, sample):
    runs = []
    with suppress(InputError):
        runs.extend(read_trajectories(save(lines(damaged(data, sample), run("next"))), pending=True))
    assert "task next" in [found.task for found in runs]


@fuzz
@given(
    st.data(),
    st.sampled_from([samples.OPENAI, samples.ANTHROPIC, samples.LANGCHAIN_DUMPS, samples.PYDANTIC_AI]),
)
def test_damaged_live_messages_give_text_or_an_input_error(data, messages):
    messages = damaged(data, messages)
    with suppress(InputError):
        assert all(isinstance(text, str) for text in user_turns(messages))
        assert trajectory_from_messages(messages).steps


@fuzz
@given(
    st.lists(st.sampled_from([*'{}[]",:\n>\\', "Action:", "Thought:", "Observation:", "Task: a", '"steps"', "\udc80"]))
)
def test_any_text_is_read_or_refused_with_its_file(save, pieces):
    reading = read_trajectories(path := save("".join(pieces).encode(errors="surrogateescape")), pending=True)
    with suppress(InputError):
        assert all(found.steps for found in reading)
    assert all(problem.file == str(path) and "wrong type" not in problem.cause for problem in reading.problems)


@fuzz
@given(st.lists(JSON), st.sampled_from([None, 1]))
def test_streaming_agrees_with_the_standard_parser(save, monkeypatch, items, indent):
    monkeypatch.setattr(streaming, "WHOLE", 8)
    with save(json.dumps(items, indent=indent)).open() as text:
        assert [list(found) for found in streaming.Stream("", text).documents()] == [items]


@fuzz
@given(st.text(',;\t"\n{}[]:1a') | JSON.map(json.dumps), st.sampled_from(["", "id,success\n"]))
def test_any_outcomes_file_is_read_or_refused(save, content, header):
    with suppress(InputError):
        (found,) = read_trajectories(save(run()), success=save(header + content, "o.csv"), pending=True)
        assert found.success
