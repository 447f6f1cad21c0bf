import pytest

from emg_neo4j.guidance.needs import Needs
from emg_neo4j.guidance.tailoring import tailored
from emg_neo4j.lessons import Lesson, asks_for


def solved(text, *topics):
    return {"text": text, "topics": topics, "exemplar": "run", "workflows": []}


def workflow(*steps):
    return {"id": "w", "steps": steps, "tools": ()}


@pytest.mark.parametrize(
    ("task", "topic", "asks"),
    [
        ("Please cancel it", "cancel_loan", True),
        ("change my address", "update_member_address", True),
        ("change my card", "update_member_address", False),
        ("get me a refund", "get_loan", False),
    ],
)
def test_a_task_asks_for_an_action_by_its_words(task, topic, asks):
    assert asks_for(task, topic) == asks


def test_a_task_with_the_same_procedure_outweighs_one_with_the_same_objects():
    related = [
        (solved("oil some gear and put it in crate", "take", "oil", "put"), 0.9),
        (solved("weld some bolt and put it in bin", "take", "weld", "put"), 0.8),
    ]
    needs = Needs("weld some gear and put it in crate", related, {})
    assert needs.topics.keys() == {"take", "weld", "put"}
    assert [voice.fits for voice in needs.voices] == [True, False]


def test_a_workflow_gets_the_means_that_all_successes_used_and_the_count_that_the_task_gives():
    steps = workflow("take <object@2> from <place>", "go to <place>", "oil <object@2> with <object>")
    lessons = {"oil": [Lesson(id="a", kind="habit", topic="oil", text="", means="can")]}
    assert tailored(steps, "oil a gear", "oil two bolts", lessons, bool) == (
        "take bolts from <place> → go to can → oil bolts with can, then the same for the other bolts"
    )


def test_look_ups_alone_are_shown_as_a_start_without_the_calculator():
    steps = workflow("get_member()", "calculate()", "get_loan()")
    assert tailored(steps, "a loan", "my loan", {}, bool) == "get_member() → get_loan() → …"


def test_a_missing_full_stop_changes_nothing():
    steps = workflow("take <object@2> from <place>", "put <object@2> on <place@4>")
    assert tailored(steps, "put a gear in crate.", "put a bolt on the rack", {}, bool).endswith("put bolt on rack")
