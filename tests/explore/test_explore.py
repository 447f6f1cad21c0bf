"""Of the shop's tasks 0 to 11, eight have a failed run that cancels and a successful one that returns."""

import re

import pytest
from neo4j.graph import Node, Path, Relationship

from emg_neo4j.store.queries import query_folder
from tests import shop

FOLDER = query_folder() / "explore"


def drawn(value):
    """The nodes and relationships that Browser would draw of a result."""
    if isinstance(value, Node | Relationship):
        return {value}
    if isinstance(value, Path):
        return {*value.nodes, *value.relationships}
    return set().union(*map(drawn, value)) if isinstance(value, list | tuple) else set()


def nodes(records, label):
    return [each for each in drawn(records) if isinstance(each, Node) and label in each.labels]


def links(records, kind):
    return [each for each in drawn(records) if isinstance(each, Relationship) and each.type == kind]


def tools(actions):
    return sorted(action.get("tool", "INIT") for action in actions)


def lesson_id(memory, start):
    (found,) = (entry.id for entry in memory.lessons() if entry.kind == "lesson" and entry.text.startswith(start))
    return found


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.cypher")))
def test_a_query_answers_with_only_a_namespace_and_stays_inside_it(ask, name):
    assert ask(f"explore/{name}")
    assert ask(f"explore/{name}", namespace="no such namespace") == []


def test_a_correction_is_drawn_with_both_runs_and_the_actions_in_which_they_differ(ask):
    records = ask("explore/a_correction")
    (fixes,), (learns,) = links(records, "FIXES"), links(records, "LEARNS_FROM")
    assert fixes.start_node == learns.start_node
    assert (fixes.end_node["success"], learns.end_node["success"]) == (False, True)
    own = {
        run["success"]: tools(each.end_node for each in links(records, "HAS_ACTION") if each.start_node == run)
        for run in nodes(records, "Run")
    }
    assert own == {False: ["cancel_order", "get_order", "get_user"], True: ["get_order", "get_user", "return_order"]}
    assert len(links(records, "NEXT")) == 4
    assert tools({each.end_node for each in links(records, "TARGETS")}) == ["cancel_order", "return_order"]


def test_two_runs_are_drawn_whole(ask):
    records = ask("explore/two_runs_side_by_side")
    shared = ["INIT", "get_order", "get_user"]
    assert tools(nodes(records, "Action")) == sorted([*shared, *shared, "cancel_order", "return_order"])
    assert [edit["kind"] for edit in nodes(records, "Edit")] == ["relabel_node"]


def test_every_failed_run_is_explained(ask):
    records = ask("explore/why_runs_failed")
    assert [record["speculative"] for record in records] == [False] * 8 + [True] * 2
    assert all("cancel_order" in " ".join(record["reasons"]) for record in records[:8])
    assert [record["task"] for record in ask("explore/why_runs_failed", "unsolved-1")] == [shop.task_text(13)]


def test_a_run_is_read_back_in_order_with_its_repeats(ask):
    steps = [(row["step"], row["action"][:3], row["refused"]) for row in ask("explore/steps_of_a_run", "coupon")]
    assert steps == [(1, "use", True), (2, "use", True), (3, "pay", False)]


def test_the_commonest_mistake_is_not_returning(ask):
    (record,) = ask("explore/commonest_mistakes")
    assert record.values("mistake", "action", "runs", "tasks") == ["missing", "return_order", 8, 8]


def test_refusals_are_counted_by_tool(ask):
    (record,) = ask("explore/commonest_refusals")
    assert record.values("action", "refusals", "runs", "succeeded_anyway") == ["use_coupon", 2, 1, 1]


def test_the_riskiest_action_is_cancelling(ask):
    records = ask("explore/riskiest_actions")
    assert records[0].values() == ["cancel_order", 14, 10, 0.71]
    assert records[-1].values() == ["return_order", 8, 0, 0]


def test_the_hardest_task_is_shown_with_a_solved_one(ask):
    first, *others = ask("explore/hardest_tasks")
    assert first.values("task", "failed", "successful") == [shop.task_text(13), 2, 0]
    assert first["nearest_solved"] in map(shop.task_text, range(12))
    assert [each.values("failed", "successful", "nearest_solved") for each in others] == [[1, 1, None]] * 8


def test_lessons_are_listed_as_people_have_left_them(ask, learned):
    lesson = lesson_id(learned, "Avoid `cancel_order`")
    learned.review.disable(lesson)
    learned.review.reword(lesson, "Return what has shipped.")
    listed = {record["id"]: record for record in ask("explore/lessons")}
    learned.review.reset(lesson)
    assert listed.keys() == {entry.id for entry in learned.lessons() if entry.kind == "lesson"}
    assert listed.pop(lesson).values("lesson", "status", "supporting") == ["Return what has shipped.", "disabled", 10]
    assert {record["status"] for record in listed.values()} == {"new"}


def test_a_lesson_is_drawn_with_failed_runs_and_their_edits(ask, learned):
    records = ask("explore/evidence_for_a_lesson", lesson_id(learned, "Avoid `cancel_order`")[:8])
    supporting = [each.end_node for each in links(records, "EVIDENCE") if "Run" in each.end_node.labels]
    assert [run["success"] for run in supporting] == [False] * 4
    corrected = {each.end_node for each in links(records, "FIXES")}
    assert corrected == {run for run in supporting if "unsolved" not in run.get("run_id", "")}


def test_the_most_shared_workflow_returns_the_order(ask):
    first = ask("explore/shared_workflows")[0]
    assert [step.partition("(")[0] for step in first["steps"]] == ["get_user", "get_order", "return_order"]
    assert first["tasks"] in (8, 9)  # the unsolved task borrows its nearest neighbour's


def test_similar_tasks_are_the_other_refunds(ask):
    similar = links(ask("explore/similar_tasks", shop.order_id(5)), "SIMILAR_TO")
    assert {each.start_node["text"] for each in similar} == {shop.task_text(5)}
    assert all("money back" in each.end_node["text"] for each in similar)


def test_a_task_is_drawn_with_its_paths_and_their_strategies(ask):
    records = ask("explore/from_a_task_to_strategies", shop.order_id(5))
    assert [task["text"] for task in nodes(records, "Task")] == [shop.task_text(5)]
    assert all("return_order" in path["name"] for path in nodes(records[0], "Path"))
    assert nodes(records, "Strategy")


def test_a_rewarded_strategy_has_gained_weight(ask, learned):
    assert {record["gained"] for record in ask("explore/strategies_gaining_weight")} == {0}
    guidance = learned.recall(shop.task_text(100), strategies=1, max_tokens=2000)
    learned.feedback(guidance.id, reward=1, baseline=0)
    first = ask("explore/strategies_gaining_weight")[0]
    learned.feedback(guidance.id, reward=0, baseline=0)
    assert [first["id"]] == [item.id for item in guidance.items if item.kind == "strategy"]
    assert first["gained"] > 0


def test_the_style_sheet_gives_every_stored_node_a_caption(driver, learned):
    sheet = (FOLDER / "emg.grass").read_text(encoding="utf-8")
    rules = re.findall(r'node\.(\w+) \{[^}]*caption: "\{(\w+)\}"', sheet)
    stored = driver.execute_query("MATCH (n:Emg {namespace: $name}) RETURN n", name=learned.namespace).records
    for (node,) in stored:
        # Of the rules that match a node's labels, Browser obeys the last.
        caption = [name for label, name in rules if label in node.labels][-1]
        assert node.get(caption), node.labels
        assert caption != "id" or node.labels.isdisjoint({"Task", "Run", "Lesson", "Workflow", "Path", "Strategy"})
