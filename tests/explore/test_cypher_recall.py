"""cypher/agents/recall.cypher, which agents in other languages use in place of `Memory.recall`."""

import pytest

from tests import shop

TASK = "I no longer want the bicycle in order #X1; get my money back."


@pytest.fixture
def recall(ask):
    def recall(task=TASK, approved_only=False, **parameters):
        return [row.data() for row in ask("agents/recall", task=task, approved_only=approved_only, **parameters)]

    return recall


@pytest.fixture
def review(learned):
    """The review of the shared namespace. What a test says is taken back."""
    yield learned.review
    for entry in learned.lessons():
        if entry.status != "new" or entry.text != entry.learned_text:
            learned.review.reset(entry.id)


def texts(rows):
    return "\n".join(row["text"] for row in rows)


def warning(rows):
    (found,) = (row["id"] for row in rows if row["kind"] == "lesson" and row["text"].startswith("Avoid `cancel_order`"))
    return found


def test_a_similar_task_gets_every_kind_of_item_and_no_value_of_another_task(recall):
    rows = recall()
    assert list(dict.fromkeys(row["kind"] for row in rows)) == ["workflow", "lesson", "correction", "strategy"]
    assert "get_order(order_id=<order_id>)" in rows[0]["text"]
    assert warning(rows)
    assert [value for value in ("#W7", "@", *shop.NAMES, *shop.THINGS) if value in texts(rows)] == []


def test_a_value_inside_a_slot_is_not_shown(recall, memory, driver):
    memory.ingest(shop.history(3))
    memory.learn()
    driver.execute_query(
        "MATCH (c:Correction {namespace: $name}) SET c.advice = 'Use <place=wine cellar>, as 1 < 2, on <object@4-6>.'",
        name=memory.namespace,
    )
    assert "Use <place>, as 1 < 2, on <object>." in texts(recall(namespace=memory.namespace)).splitlines()


@pytest.mark.parametrize("task", ["Order a taxi.", "", "the of", "*", "*:*", "退款"])
def test_an_unrelated_text_gets_nothing(recall, task):
    assert recall(task) == []


@pytest.mark.parametrize("extra", ['") OR (', "AND NOT", "-money", "\\", "/[/ ~^{ ' \x00", "退" * 5000])
def test_search_syntax_in_the_text_is_only_text(recall, extra):
    assert warning(recall(f"{TASK} {extra}"))


def test_another_namespace_gets_nothing_of_this_one(recall, memory):
    memory.review.add("Be brief.")
    assert texts(recall(namespace=memory.namespace)) == "Be brief."


def test_a_pinned_lesson_comes_first_whatever_the_task(recall, review):
    lesson = warning(recall())
    review.pin(lesson)
    assert [row["id"] for row in recall("")] == [lesson]
    assert recall()[0]["id"] == lesson


def test_a_disabled_lesson_is_not_served_nor_the_correction_that_states_it(recall, review):
    review.disable(warning(recall()))
    rows = recall()
    assert "Avoid `cancel_order`" not in texts(rows)
    assert "did not call for it" not in texts(rows)
    assert rows


def test_a_reworded_lesson_is_served_in_the_persons_words(recall, review):
    review.reword(warning(recall()), "Return what has shipped; ask <desk@shop>.")
    assert "Return what has shipped; ask <desk@shop>." in texts(recall()).splitlines()
    assert "Avoid `cancel_order`" not in texts(recall())


def test_approved_only_serves_what_was_approved(recall, review):
    lesson = warning(recall())
    assert recall(approved_only=True) == []
    review.approve(lesson)
    assert [row["id"] for row in recall(approved_only=True)] == [lesson]
