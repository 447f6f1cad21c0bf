import random

from emg_neo4j.strategies import StrategySettings
from tests import shop
from tests.snapshot import differences, snapshot
from tests.strategies import quiz
from tests.strategies.quiz import nodes, served

MACHINE = """
name = "mine"
first = ["reading"]
[states.undoing]
action = ["^cancel"]
avoid = "undoing the sale"
[states.mending]
action = ["^return"]
do = "taking the goods back"
[states.reading]
signs = ["action"]
next = ["undoing", "mending"]
after = "reading the order"
"""


def learned(memory, runs):
    memory.ingest(runs)
    memory.learn()
    return memory


def test_runs_share_paths_that_support_a_strategy_which_recall_serves(memory, driver):
    learned(memory, quiz.history())
    assert len(nodes(driver, memory, "Path")) == 2
    first, *_ = items = served(memory, quiz.question(7))
    assert first.text.startswith("After a result that lacks what you need, running a focused search usually works")
    assert 0 < sum(item.probability for item in items) < 1
    assert [memory.show(run).kind for run in first.evidence] == ["run"] * 4
    assert not any(name in str(nodes(driver, memory, "Strategy")) for name in quiz.FOUNDERS + quiz.PLACES)
    assert served(memory, quiz.question(7), strategies=0) == []
    assert all(move["decision"] and move["reason"] for move in nodes(driver, memory, "Move"))
    assert memory.learn().strategies == 0


def test_a_strategy_takes_its_condition_from_a_lesson_and_falls_silent_with_it(memory, driver):
    (item,) = served(learned(memory, shop.history()), shop.task_text(40))
    assert "`return_order` usually works better than `cancel_order` when the order's `status` is \"sh" in item.text
    memory.review.disable(nodes(driver, memory, "Strategy")[0]["lessons"][0])
    assert served(memory, shop.task_text(40)) == []


def test_failures_alone_borrow_from_similar_tasks_above_the_threshold(open_memory):
    runs = [quiz.run(0, False, task_id="a"), quiz.run(0, False, task_id="b"), quiz.run(0, True, task_id="c")]
    runs[2] = runs[2].model_copy(update={"task": "Who was it that founded the old town of Varnholm?"})
    memory = learned(open_memory(), runs)
    assert any(
        item.speculative and "answering straight away" in item.text
        for item in served(memory, quiz.question(0), strategies=9)
    )
    strict = open_memory(memory.namespace, strategies=StrategySettings(similarity=0.9999))
    strict.learn()
    assert not any(item.speculative for item in served(strict, quiz.question(0), strategies=9))


def test_the_graph_is_the_same_after_any_history(open_memory, driver):
    kept = [*quiz.history(range(7)), quiz.run(7, False), *shop.history(4)]
    retired = quiz.run(2, False, tags=["old"])
    gone = [quiz.run(8, True, task_id="gone"), quiz.run(8, False, task_id="gone")]
    gone.append(gone[0].model_copy(update={"steps": gone[0].steps[-1:]}))
    direct = open_memory()
    direct.ingest([*kept, retired, *gone])
    direct.retire(tag="old")
    direct.forget(task="gone")

    winding = open_memory()
    runs = random.Random(1).sample([*kept, retired, *gone], len(kept) + 4)
    for start in range(0, len(runs), 9):
        learned(winding, runs[start : start + 9])
    flipped = nodes(driver, winding, "Strategy")[0]["supporting"][0]
    outcome = winding.show(flipped).properties["success"]
    winding.set_outcome(flipped, not outcome)
    winding.retire(tag="old")
    winding.learn()
    winding.set_outcome(flipped, outcome)
    winding.forget(task="gone")
    assert differences(snapshot(driver, winding.namespace), snapshot(driver, direct.namespace)) == []


def test_forgetting_every_run_leaves_no_path_move_or_strategy(memory, driver):
    learned(memory, [quiz.run(0, success, task_id="only") for success in (True, False)])
    assert nodes(driver, memory, "Strategy")
    memory.forget(task="only")
    assert [nodes(driver, memory, label) for label in ("Path", "Move", "Strategy")] == [[], [], []]


def test_a_namespace_keeps_its_machine_until_it_is_given_another(open_memory, driver, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(MACHINE, encoding="utf-8-sig")
    plain = learned(open_memory(), shop.history(3))
    open_memory(plain.namespace, strategies=StrategySettings(machine=file)).learn()
    file.unlink()
    learned(plain, shop.history(3, start=3)).rebuild()
    assert sorted(path["states"] for path in nodes(driver, plain, "Path")) == [
        ["reading", "mending"],
        ["reading", "undoing"],
    ]
    (item,) = served(plain, shop.task_text(40))
    assert item.text == "After reading the order, taking the goods back usually works better than undoing the sale."
    open_memory(plain.namespace, strategies=StrategySettings(machine="auto")).learn()
    assert {path["machine"] for path in nodes(driver, plain, "Path")} == {"acting"}
