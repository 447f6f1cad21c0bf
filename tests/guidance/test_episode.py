import json
import os
import subprocess
import sys
import time

import pytest

from emg_neo4j import read_trajectories
from emg_neo4j.errors import InputError, NotFoundError
from emg_neo4j.store.database import Database
from tests import shop

CANCEL = {"name": "cancel_order", "arguments": {"order_id": shop.order_id(40)}}


@pytest.fixture
def taught(memory):
    memory.ingest(shop.history(15))
    memory.learn()
    return memory


def looked_up(memory, status):
    episode = memory.episode(shop.task_text(40))
    for step in shop.lookups(40, status):
        episode.record(step["action"], step["result"])
    return episode


def test_check_warns_of_the_step_that_sank_similar_runs_only_where_it_did(taught):
    caution = looked_up(taught, "shipped").check(CANCEL)
    assert caution.kind == "risk"
    assert "shipped" in caution.reason
    assert taught.show(caution.evidence[0]).properties["success"] is False
    assert looked_up(taught, "pending").check(CANCEL) is None


def test_suggest_fills_in_this_runs_own_values(taught):
    best = looked_up(taught, "shipped").suggest()[0].action
    assert (best.name, best.arguments) == ("return_order", {"order_id": shop.order_id(40)})


def test_suggest_returns_candidates_as_they_were_given(taught):
    give_back = {"name": "return_order", "arguments": {"order_id": shop.order_id(40)}}
    episode = looked_up(taught, "shipped")
    assert episode.suggest([CANCEL, give_back])[0].action.model_dump() == give_back
    assert episode.suggest([]) == []


def test_steps_make_no_database_call(taught, monkeypatch):
    episode = looked_up(taught, "shipped")
    episode.suggest()
    taught.close()
    monkeypatch.setattr(Database, "_attempt", lambda *_: pytest.fail("the store was called"))
    episode.record({"name": "get_user", "arguments": {}}, "ok")
    assert episode.check(CANCEL)
    assert episode.suggest()


def test_only_a_finished_episode_is_stored_and_each_is_a_new_run(memory):
    looked_up(memory, "shipped")
    assert memory.export() == []
    ids = {looked_up(memory, "shipped").finish(success=True) for _ in range(2)}
    assert len(ids) == len(memory.export()) == 2
    with pytest.raises(InputError, match="no steps"):
        memory.episode("wait").finish(success=True)


def test_an_outcome_that_comes_days_later_is_learned_from(memory):
    memory.ingest([shop.run(40, "return_order", True)])
    episode = memory.episode(shop.task_text(40), task_id="task-40", run_id="chat-1")
    for step in shop.run(40, "cancel_order", False).steps:
        episode.record(step.action, step.result)
    episode.finish()
    for outcome, corrections in ((None, 0), (False, 1), (True, 0)):
        if outcome is not None:
            memory.set_outcome("chat-1", outcome)
        memory.learn()
        assert memory.stats().corrections == corrections


def test_reading_an_old_log_again_does_not_undo_a_corrected_outcome(memory):
    logged = shop.run(1, "cancel_order", True, run_id="r")
    memory.ingest([logged])
    memory.set_outcome("r", reward=0)
    memory.ingest([logged])
    assert [run.success for run in memory.export()] == [False]


def test_a_run_id_that_is_unknown_foreign_or_ambiguous_changes_nothing(memory, open_memory):
    memory.ingest([shop.run(number, "cancel_order", True, run_id="0") for number in (1, 2)])
    with pytest.raises(NotFoundError):
        open_memory().set_outcome("0", False)
    with pytest.raises(InputError, match="name the task"):
        memory.set_outcome("0", False)
    memory.set_outcome("0", False, task="task-2")
    assert {run.task_id: run.success for run in memory.export()} == {"task-1": True, "task-2": False}


def test_a_live_run_and_the_same_run_in_the_nightly_log_count_once(memory, tmp_path):
    function = {"name": "get_order", "arguments": '{"order_id": "#W1"}'}
    messages = [
        {"role": "user", "content": "Where is my order?"},
        {"role": "assistant", "content": "Which one?"},
        {"role": "user", "content": "#W1"},
        {
            "role": "assistant",
            "content": "Looking.",
            "tool_calls": [{"id": "c", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "c", "content": '{"status":"shipped","id":"#W1"}'},
        {"role": "assistant", "content": "It has shipped."},
    ]
    episode = memory.episode(messages[:1], run_id="chat-7")
    episode.reply("Which one?")
    episode.observe("#W1")
    episode.record({"name": "get_order", "arguments": {"order_id": "#W1"}}, {"id": "#W1", "status": "shipped"})
    episode.reply("It has shipped.")
    episode.finish()
    (tmp_path / "night.jsonl").write_text(json.dumps({"run_id": "chat-7", "success": True, "messages": messages}))
    report = memory.ingest(read_trajectories(tmp_path / "night.jsonl"))
    assert (report.stored, report.corrected) == (0, 1)


def serve(episode, turn):
    """One turn of a conversation. Returns the caution that cancelling would get after it."""
    if turn == 0:
        episode.reply("Which order?")
        episode.observe(f"It is {shop.order_id(40)}.")
    elif turn < 3:
        step = shop.lookups(40, "shipped")[turn - 1]
        episode.record(step["action"], step["result"], thought="Look it up.")
    else:
        episode.reply("It has shipped, so it cannot be cancelled.")
        episode.finish(success=True)
    caution = episode.check(CANCEL)
    return caution and caution.model_dump(mode="json")


WORKER = """
import json, sys
from emg_neo4j import Memory
from tests.guidance.test_episode import serve
with Memory(sys.argv[1]) as memory:
    episode = memory.resume(sys.stdin.read())
    caution = serve(episode, int(sys.argv[2]))
    print(json.dumps([caution, episode.dumps()]))
"""


def test_four_workers_in_turn_serve_a_conversation_as_one_does(taught, server_variables, pytestconfig):
    def begin(run_id):
        return taught.episode([{"role": "user", "content": shop.task_text(40)}], run_id=run_id, metadata={"a": 1})

    alone = begin("alone")
    expected = [serve(alone, turn) for turn in range(4)]
    saved, cautions = begin("shared").dumps(), []
    for turn in range(4):
        command = [sys.executable, "-c", WORKER, taught.namespace, str(turn)]
        where = {"env": os.environ | server_variables, "cwd": pytestconfig.rootpath}
        caution, saved = json.loads(subprocess.check_output(command, input=saved, text=True, **where))
        cautions.append(caution)
    assert cautions == expected
    assert expected[2]["kind"] == "risk"
    stored = {run.run_id: run.model_copy(update={"run_id": None}) for run in taught.export()}
    assert stored["shared"] == stored["alone"]


def test_an_episode_resumes_only_in_its_own_namespace(memory, open_memory):
    with pytest.raises(NotFoundError, match="belongs to namespace"):
        open_memory().resume(memory.episode("wait").dumps())
    with pytest.raises(InputError, match="not a saved episode"):
        memory.resume("[]")


def test_an_override_reaches_an_episode_that_is_running_in_another_client(taught, open_memory):
    episode = looked_up(taught, "shipped")
    lesson = episode.check(CANCEL).lesson
    open_memory(taught.namespace).review.disable(lesson)
    deadline = time.monotonic() + 5
    while (caution := episode.check(CANCEL)) and caution.lesson == lesson:
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("status", ["shipped", "pending"])
def test_suggest_does_not_recommend_what_check_warns_against(open_memory, status):
    memory = open_memory()
    allowed = [shop.run(number, "cancel_order", True, status="pending") for number in range(20, 50)]
    memory.ingest([*shop.history(15), *allowed])
    memory.learn()
    episode = memory.episode(shop.task_text(99))
    for step in shop.lookups(99, status):
        episode.record(step["action"], step["result"])
    assert episode.suggest()[0].action.name == {"shipped": "return_order", "pending": "cancel_order"}[status]
