import pytest

from emg_neo4j.errors import InputError, NotFoundError
from tests import shop
from tests.guidance.test_episode import CANCEL, looked_up
from tests.snapshot import snapshot

TASK = shop.task_text(40)
RETURN = CANCEL | {"name": "return_order"}


@pytest.fixture
def memory(memory):
    memory.ingest(shop.history(15, tags=["old"], time="2026-01-15T12:00:00Z"))
    memory.learn()
    return memory


@pytest.fixture
def policy(memory):
    """The id of the lesson that a shipped order is not to be cancelled."""
    return looked_up(memory, "shipped").check(CANCEL).lesson


def served(memory):
    return {item.id: item for item in memory.recall(TASK).items}


def test_lessons_are_listed_with_their_evidence_and_stop_being_new_once_ruled_on(memory, policy):
    (entry,) = (entry for entry in memory.lessons(new=True) if entry.id == policy)
    assert entry.support == len(entry.supporting) == 10
    memory.review.approve(policy[:8])
    assert policy not in {entry.id for entry in memory.lessons(new=True)}
    assert policy in {entry.id for entry in memory.lessons()}


def test_a_disabled_lesson_is_never_served_again(memory, policy):
    assert policy in served(memory)
    memory.review.disable(policy)
    memory.ingest(shop.history(6, start=15))
    for change in (memory.learn, memory.rebuild):
        change()
        assert policy not in served(memory)
        assert "shipped" not in memory.recall(TASK).text
        assert looked_up(memory, "shipped").check(CANCEL) is None
    memory.review.reset(policy)
    assert policy in served(memory)


def test_a_rewording_is_what_recall_and_check_say(memory, policy):
    memory.review.reword(policy, "Shipped orders go back by return.")
    memory.rebuild()
    assert served(memory)[policy].text == "Shipped orders go back by return."
    assert looked_up(memory, "shipped").check(CANCEL).reason == "Shipped orders go back by return."


def test_pinned_and_added_lessons_are_served_whatever_the_task(memory, policy):
    memory.review.pin(policy)
    own = memory.review.add("Never promise a date.", tools=["send_mail"]).id
    assert {item.id for item in memory.recall("tune a piano").items} == {policy, own}
    assert not memory.recall("tune a piano", tools=["tune"])


def test_a_careful_client_serves_only_what_was_approved(memory, open_memory, policy):
    careful = open_memory(memory.namespace, approved_only=True)
    assert not careful.recall(TASK)
    assert looked_up(careful, "shipped").check(CANCEL) is None
    memory.review.approve(policy)
    assert served(careful).keys() == {policy}
    assert looked_up(careful, "shipped").check(CANCEL).lesson == policy


def test_an_id_that_is_unknown_or_foreign_changes_nothing(memory, open_memory, policy, driver):
    stranger, guidance = open_memory(), memory.recall(TASK).id
    before = snapshot(driver, memory.namespace)
    for attempt in (
        lambda: stranger.review.disable(policy),
        lambda: memory.review.pin("f" * 24),
        lambda: stranger.feedback(guidance, 1),
        lambda: memory.feedback(guidance[:-3], 1),
        lambda: memory.feedback("nonsense é", 1),
        lambda: stranger.show(policy),
    ):
        with pytest.raises(NotFoundError):
            attempt()
    assert snapshot(driver, memory.namespace) == before
    assert not snapshot(driver, stranger.namespace)


@pytest.mark.parametrize("old", [{"tag": "old"}, {"before": "2026-02-01"}], ids=["tag", "date"])
def test_guidance_reverses_with_the_policy_once_the_old_evidence_is_retired(memory, old):
    for number in range(50, 65):
        shipped = number % 3
        memory.ingest(shop.run(number, "return_order", not shipped, "shipped" if shipped else "delivered"))
        memory.ingest([shop.run(number, "cancel_order", True)] * bool(shipped))
    assert memory.retire(**old) == 25
    memory.learn()
    episode = looked_up(memory, "shipped")
    assert episode.check(CANCEL) is None
    assert episode.check(RETURN).kind == "risk"
    assert episode.suggest()[0].action.name == "cancel_order"
    assert memory.stats().runs == 50


def test_retiring_by_tool_can_be_undone(memory, driver):
    before = snapshot(driver, memory.namespace)
    assert memory.retire(tool="return_order") == 10
    memory.learn()
    assert "return_order" not in memory.recall(TASK).text
    assert memory.retire(undo=True) == 10
    memory.learn()
    assert snapshot(driver, memory.namespace) == before


@pytest.mark.parametrize("conditions", [{}, {"before": "last week"}])
def test_retiring_needs_a_clear_condition(memory, conditions):
    with pytest.raises(InputError):
        memory.retire(**conditions)
