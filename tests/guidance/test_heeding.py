from functools import partial

from emg_neo4j import Suggestion, ToolCall
from emg_neo4j.graph.profile import DEFAULT_PROFILE
from emg_neo4j.guidance.heeding import heeded, reordered
from emg_neo4j.lessons import Caution, Lesson

LESSONS = {"a": Lesson(id="a", kind="refusal", topic="pay", text="", tools=("pay", "unlock"))}


def order_of(actions, *, are_listed):
    def check(action):
        return Caution(kind="refusal", reason="", lesson="a", confidence=1) if action == actions[0] else None

    suggestions = [Suggestion(action=action, score=0.5 / rank, evidence=()) for rank, action in enumerate(actions, 1)]
    heed = partial(heeded, check, are_listed=are_listed)
    return [each.action for each in reordered(suggestions, heed, LESSONS, DEFAULT_PROFILE)]


def test_a_call_that_would_be_refused_gives_way_to_the_one_that_must_come_first():
    pay, close, unlock = (ToolCall(name=name) for name in ("pay", "close", "unlock"))
    assert order_of([pay, close, unlock], are_listed=True) == [unlock, close, pay]


def test_a_command_that_a_game_lists_as_open_keeps_its_place():
    assert order_of(["pay toll", "unlock gate"], are_listed=True) == ["pay toll", "unlock gate"]
    assert order_of(["pay toll", "unlock gate"], are_listed=False) == ["unlock gate", "pay toll"]
