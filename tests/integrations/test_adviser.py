import json
import socket
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from emg_neo4j.integrations.adviser import Adviser
from tests import shop


def conversation(number, *tools):
    """The chat messages of a run on a shipped order."""
    messages = [{"role": "user", "content": shop.task_text(number)}]
    for tool in tools:
        messages += [call(number, tool, len(messages)), result(len(messages), json.dumps(found(number, tool)))]
    return messages


def found(number, tool):
    return {"order_id": shop.order_id(number), "status": "shipped" if tool == "get_order" else "done"}


def call(number, tool, call_id):
    function = {"name": tool, "arguments": json.dumps({"order_id": shop.order_id(number)})}
    return {"role": "assistant", "tool_calls": [{"id": str(call_id), "function": function}]}


def result(call_id, text):
    return {"role": "tool", "tool_call_id": str(call_id), "content": text}


@pytest.fixture
def gate(neo4j):
    """A port that refuses connections until `open()`, and then leads to the suite's server."""
    server = urlsplit(neo4j.uri)

    def copy(source, sink):
        with suppress(OSError), source:
            while data := source.recv(65536):
                sink.sendall(data)

    class Gate(socket.socket):
        def open(self):
            self.listen()
            threading.Thread(target=self.serve, daemon=True).start()

        def serve(self):
            with suppress(OSError):
                while True:
                    ends = self.accept()[0], socket.create_connection((server.hostname, server.port))
                    for pair in (ends, ends[::-1]):
                        threading.Thread(target=copy, args=pair, daemon=True).start()

    with Gate() as port:
        port.bind(("127.0.0.1", 0))
        port.uri = f"bolt://127.0.0.1:{port.getsockname()[1]}"
        yield port


def test_runs_with_an_outcome_are_learned_from_and_reward_their_guidance(memory):
    memory.review.add("Be brief.")
    with Adviser(memory, outcome=lambda run: run.steps[-1].action.name == "return_order", timeout=30) as adviser:
        for tool in ("cancel_order", "return_order"):
            messages = conversation(1, "get_order", tool)
            adviser.record(messages, run_id=tool, task_id="1", guidance_id=adviser.recall(messages[:1]).id)

    assert {run.run_id: run.success for run in memory.export()} == {"cancel_order": False, "return_order": True}
    stats = memory.stats()
    assert (stats.corrections, stats.feedback, stats.unlearned) == (1, 2, 0)


def test_a_run_whose_judge_fails_is_kept_as_pending_and_can_be_judged_later(memory, caplog):
    with Adviser(memory, outcome=lambda run: 1 / 0, timeout=30) as adviser:
        adviser.record(conversation(1, "get_order"), run_id="a")
    assert "ZeroDivisionError" in caplog.text
    assert [run.success for run in memory.export()] == [None]
    memory.set_outcome("a", True)
    assert [run.success for run in memory.export()] == [True]


def test_a_model_that_insisted_is_still_told_of_a_loop_once(taught):
    messages = conversation(100, "get_order")
    held = []
    with Adviser(taught, timeout=30) as adviser:
        for number in range(10, 17):
            messages.append(call(100, "cancel_order", number))
            held.append(adviser.hold(messages, str(number)))
            messages.append(result(number, held[-1] or "Try later."))

    assert [notice is not None for notice in held] == [True, False, False, True, False, False, False]
    assert "shipped" in held[0]
    assert "same result twice" in held[3]


def test_a_held_first_call_leaves_the_users_opening_with_the_next_step(taught, memory):
    messages = [*conversation(100, "get_order"), call(100, "cancel_order", "c")]
    with Adviser(taught, timeout=30) as teacher, Adviser(memory, timeout=30) as adviser:
        notice = teacher.hold(messages, "c")
        opening, *rest = conversation(100, "return_order")
        adviser.record([opening, messages[-1], result("c", notice), *rest, call(100, "get_order", "lost")], run_id="a")

    ((step,),) = (run.steps for run in memory.export())
    assert (step.action.name, step.observation) == ("return_order", shop.task_text(100))


def test_messages_that_cannot_be_read_do_not_count_as_an_outage(taught, caplog):
    with Adviser(taught, timeout=30) as adviser:
        assert adviser.recall([{"role": "narrator", "content": "Once"}]) is None
        assert adviser.recall(conversation(100))
    assert "narrator" in caplog.text


def test_a_silent_server_is_waited_for_once(open_memory, gate, caplog):
    gate.listen()
    with Adviser(open_memory(uri=gate.uri), first_timeout=0.2) as adviser:
        assert adviser.recall(conversation(100)) is None
        # Reading these would log a complaint, so the memory was not asked.
        assert [adviser.hold([], "no such call") for _ in range(20)] == [None] * 20
        gate.close()
    assert [record.getMessage() for record in caplog.records if record.name.startswith("emg")] == [
        "The memory is down, and the agent carries on without it. It did not answer within 0.2 s."
    ]


def test_runs_that_end_during_an_outage_are_stored_when_it_is_over(open_memory, taught, gate):
    with Adviser(open_memory(taught.namespace, uri=gate.uri), retry_after=0.05, timeout=30) as adviser:
        adviser.record(conversation(100, "get_order"), run_id="during the outage")
        gate.open()
        deadline = time.monotonic() + 60
        while not adviser.recall(conversation(100)):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        assert "during the outage" in [run.run_id for run in taught.export()]
