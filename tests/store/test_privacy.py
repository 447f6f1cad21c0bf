import pytest

from emg_neo4j import Trajectory
from emg_neo4j.errors import InputError, NotFoundError
from tests import shop
from tests.snapshot import differences, snapshot

KEY = "sk-" + "proj-" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8s9T0u1V2w3X4"


def learned(memory, runs):
    memory.ingest(runs)
    memory.learn()
    return memory


def test_secrets_are_neither_stored_nor_embedded(open_memory, driver):
    embedded = []

    def embedder(texts):
        embedded.extend(texts)
        return [[1, len(text)] for text in texts]

    steps = [shop.call("connect", f"Error: bad key {KEY}", url="postgres://app:hunter2@db/shop", order="#W7001")]
    run = Trajectory(task=f"deploy with {KEY} for EMP-1234", steps=steps, success=False, metadata={"api_key": KEY})
    memory = learned(open_memory(embedder=embedder, redact=[r"EMP-\d+"]), [run])
    memory.recall(f"deploy again with {KEY}")
    everything = repr(snapshot(driver, memory.namespace)) + repr(embedded)
    assert not any(secret in everything for secret in (KEY, "hunter2", "EMP-1234"))
    assert "#W7001" in everything
    assert open_memory(memory.namespace).ingest([run]).stored == 0


@pytest.mark.parametrize("what", [{"task": "task-41"}, {"metadata": {"customer.id": "41"}}], ids=["task", "metadata"])
def test_forgetting_leaves_the_graph_as_if_the_runs_had_never_come(open_memory, driver, what):
    others = [*shop.history(6), shop.run(31, "cancel_order", False)]
    theirs = shop.history(1, start=41, metadata={"customer": {"id": 41}})
    memory, never = learned(open_memory(), others + theirs), learned(open_memory(), others)
    assert len(memory.forget(**what).runs) == 2
    left = snapshot(driver, memory.namespace)
    hashes = {node: 1 for node in left if "Forgotten" in node[0]}
    left.subtract(hashes)
    assert len(hashes) == 2
    assert differences(+left, snapshot(driver, never.namespace)) == []
    assert memory.recall(shop.task_text(41)).similar == never.recall(shop.task_text(41)).similar


def marked_runs():
    """A customer's runs of tasks of their own and of a shared one, with "zq" in every text."""
    wrapper = "\n".join(f"zq rule {number}: be kind to the zq customer, and quote the zq order" for number in range(8))
    fields = {"metadata": {"customer": "zq"}, "tags": ["zq"], "ended": "zq limit"}
    runs = []
    for number in range(4):
        look = shop.call("zq_look", {"zq_state": "zq_shipped"}, zq_id=f"zq{number}") | {"thought": "zq"}
        reply = shop.call("reply", "yes, zq", text="zq?")
        refused = shop.call("zq_cancel", "Error: zq has shipped", zq_id=f"zq{number}")
        done = shop.call("zq_return", {"zq_state": "zq_returned"}, zq_id=f"zq{number}")
        task = {"task": f"{wrapper}\nsend back zq parcel {number}", "task_id": f"zq-{number}"} | fields
        runs.append(Trajectory(steps=[refused, reply], success=False, run_id="zq-bad", **task))
        runs.append(Trajectory(steps=[look, reply, done], success=True, run_id="zq-good", **task))
    shared = {"task": shop.task_text(31), "task_id": "task-31"} | fields
    return [*runs, Trajectory(steps=[*shop.lookups(31, "zq"), done], success=True, **shared)]


def kinds_holding(marker, driver, namespace):
    """The labels and relationship types that have the marker in any property."""
    query = """
        MATCH (n {namespace: $namespace})
        RETURN [[labels(n), properties(n)]] + [(n)-[r]-() | [[type(r)], properties(r)]]
    """
    parts = [part for (row,) in driver.execute_query(query, namespace=namespace).records for part in row]
    # Vectors and guidance ids can spell anything by chance.
    texts = ((names, [v for k, v in held.items() if k != "guidance" and type(v) is not bytes]) for names, held in parts)
    return {name for names, values in texts if marker in repr(values).lower() for name in names}


@pytest.mark.parametrize("how", ["runs", "metadata", "everything"])
def test_no_text_of_a_forgotten_run_is_left_or_served(memory, open_memory, driver, how):
    theirs = marked_runs()
    learned(memory, [*shop.history(3), shop.run(31, "cancel_order", False), *theirs])
    other, tasks = open_memory(memory.namespace), [theirs[0].task, theirs[-1].task]
    guidance = other.recall(tasks[0])
    memory.feedback(guidance.id, reward=1, baseline=0)
    lesson = next(entry for entry in memory.lessons() if "zq" in entry.text)
    memory.review.reword(lesson.id, f"Mind this: {lesson.text}")
    memory.review.pin(lesson.id)

    def served():
        texts = [other.recall(task).text for task in tasks] + [entry.text for entry in other.lessons()]
        episode = other.episode(tasks[1])
        return repr([texts, episode.suggest(), episode.check(theirs[0].steps[0].action)])

    reached = {"Task", "Run", "Action", "NEXT", "Correction", "Edit", "Workflow", "Lesson", "Topic", "Override"}
    assert reached <= kinds_holding("zq", driver, memory.namespace)
    assert "zq" in served()
    if how == "runs":
        for run in memory.forget(metadata={"customer": "zq"}, dry_run=True).runs:
            memory.forget(run=run)
    else:
        memory.forget(**{"metadata": {"customer": "zq"}} if how == "metadata" else {"everything": True})
    assert kinds_holding("zq", driver, memory.namespace) == set()
    assert "zq" not in served()


def test_what_a_person_said_of_advice_that_still_holds_outlasts_forgetting(memory):
    learned(memory, shop.history(9))
    memory.review.reword(memory.lessons()[0].id, "In my own words.")
    memory.review.add("Be polite.")
    memory.forget(task="task-0")
    assert {"In my own words.", "Be polite."} <= {entry.text for entry in memory.lessons()}


def test_a_task_does_not_keep_the_text_of_a_forgotten_run(memory, open_memory, driver):
    def run(name):
        return Trajectory(task='pay EMP-1234,"steps":[', steps=[{"action": "pay"}], success=True, run_id=name)

    learned(memory, [run("leaked")])
    careful, never = (open_memory(name, redact=[r"EMP-\d+"]) for name in (memory.namespace, None))
    learned(careful, [run("clean")]).forget(run="leaked")
    learned(never, [run("clean")])
    left = snapshot(driver, memory.namespace) - snapshot(driver, never.namespace)
    assert [labels for labels, *_ in left] == [("Emg", "Forgotten")]


def test_forgetting_a_success_takes_the_correction_that_learned_from_it(memory):
    learned(memory, [shop.run(1, "cancel_order", False), shop.run(1, "return_order", True, run_id="good")])
    memory.forget(run="good")
    assert memory.stats().corrections == 0
    assert "return_order" not in memory.recall(shop.task_text(1)).text


def test_a_dry_run_only_lists(memory, driver):
    learned(memory, shop.history(3))
    before = snapshot(driver, memory.namespace)
    assert len(memory.forget(everything=True, dry_run=True).runs) == 5
    assert snapshot(driver, memory.namespace) == before


@pytest.mark.parametrize("what", [{"task": "task-0"}, {"everything": True}], ids=["task", "namespace"])
def test_the_same_logs_do_not_bring_a_forgotten_run_back_unless_asked(memory, driver, what):
    runs = shop.history(1)
    learned(memory, runs).forget(**what)
    assert [labels for labels, *_ in snapshot(driver, memory.namespace)] == [("Emg", "Forgotten")]
    assert not memory.recall(runs[0].task)
    assert memory.ingest(runs).skipped == {"forgotten": 1}
    assert memory.ingest(runs, restore=True).stored == 1
    memory.learn()
    assert memory.recall(runs[0].task)


def test_forgetting_must_be_told_what_and_must_find_it(memory):
    learned(memory, shop.history(1))
    for unclear in ({}, {"metadata": {}}, {"task": "task-0", "everything": True}):
        with pytest.raises(InputError, match="Say what to forget"):
            memory.forget(**unclear)
    with pytest.raises(NotFoundError):
        memory.forget(run="")
    assert memory.forget(metadata={"customer": "None"}).runs == ()
    assert memory.stats().runs == 1
