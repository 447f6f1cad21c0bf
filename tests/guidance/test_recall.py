import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from emg_neo4j import ToolCall, Trajectory
from emg_neo4j.errors import InputError, StoreError
from tests import shop
from tests.snapshot import snapshot

NEW_TASK = "I am zed_park_99. I no longer want the guitar in order #W9999; get my money back."


@pytest.fixture
def memory(memory):
    memory.ingest(shop.history(15))
    memory.learn()
    return memory


def user(*turns):
    return [{"role": "user", "content": turn} for turn in turns]


def test_a_new_task_gets_a_workflow_a_correction_and_the_policy_with_their_evidence(memory):
    guidance = memory.recall(NEW_TASK)
    assert {"workflow", "lesson", "correction"} <= {item.kind for item in guidance.items}
    assert any("cancel_order" in item.text and "shipped" in item.text for item in guidance.items)
    for item in guidance.items:
        assert item.text in guidance.text
        assert memory.show(item.id).kind == item.kind
        assert memory.show(item.evidence[0]).kind == "run"


def test_no_other_customers_values_appear(memory):
    text = memory.recall(NEW_TASK).text
    assert not re.search("|".join(["#W7", *shop.NAMES, *shop.THINGS]), text)


@pytest.mark.parametrize("query", ["prove that there are infinitely many primes", "", user("Write a haiku on snow.")])
def test_an_unrelated_task_gets_nothing(memory, query):
    guidance = memory.recall(query)
    assert (guidance.text, guidance.items) == ("", ())


def test_the_text_keeps_to_its_budget_and_no_item_is_cut(memory):
    whole = {item.text for item in memory.recall(NEW_TASK, max_tokens=5000).items}
    for budget in (0, 30, 80, 150):
        guidance = memory.recall(NEW_TASK, max_tokens=budget)
        assert len(guidance.text) <= 4 * budget
        assert {item.text for item in guidance.items} < whole
    assert guidance.items
    with pytest.raises(InputError):
        memory.recall(NEW_TASK, max_tokens=-1)


def test_recall_writes_nothing_and_repeats_itself_under_a_new_id(memory, open_memory, driver):
    before = snapshot(driver, memory.namespace)
    clients = [memory] * 7 + [open_memory(memory.namespace)]
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(lambda client: client.recall(NEW_TASK), clients))
    assert len({answer.id for answer in answers}) == 8
    assert len({answer.items for answer in answers}) == 1
    assert snapshot(driver, memory.namespace) == before


def test_one_client_sees_at_once_what_another_learned(open_memory):
    reader = open_memory()
    assert not reader.recall(NEW_TASK)
    writer = open_memory(reader.namespace)
    writer.ingest(shop.history(3))
    writer.learn()
    assert reader.recall(NEW_TASK).text == writer.recall(NEW_TASK).text != ""
    writer.drop()
    assert not reader.recall(NEW_TASK)


def test_a_reworded_task_sees_at_once_what_another_client_changed(memory, open_memory):
    other = open_memory(memory.namespace)
    workflow = next(item for item in memory.recall(NEW_TASK).items if item.kind == "workflow")
    assert workflow.text in memory.recall(f"{NEW_TASK} Thanks.").text
    other.review.disable(workflow.id)
    assert workflow.id not in {item.id for item in memory.recall(f"{NEW_TASK} Please.").items}
    other.drop()
    assert not memory.recall(f"{NEW_TASK} Now.")


def test_a_store_that_cannot_be_read_fails_a_recall_that_memory_could_answer(memory, driver):
    memory.recall(NEW_TASK)
    driver.execute_query("MATCH (n:Namespace {namespace: $name}) SET n.normalization = 999", name=memory.namespace)
    with pytest.raises(StoreError, match="newer"):
        memory.recall(f"{NEW_TASK} Thanks.")
    driver.execute_query("MATCH (n:Emg {namespace: $name}) DETACH DELETE n", name=memory.namespace)


def test_advice_on_a_tool_that_is_gone_is_left_out(memory):
    tools = ["get_user", {"type": "function", "function": {"name": "get_order"}}, {"name": "return_order"}]
    guidance = memory.recall(NEW_TASK, tools=tools)
    assert "return_order" in guidance.text
    assert "cancel_order" not in guidance.text


def test_a_harness_template_does_not_make_tasks_alike(open_memory):
    rules = "\n".join(
        f"Rule {n}: issue exactly one shell command, then wait for its output to appear." for n in range(20)
    )
    jobs = ["fix the crash in the JSON parser", "bake sourdough bread", "plan a trip to Peru", "tune a piano"]
    memory = open_memory()
    for job in jobs:
        memory.ingest(Trajectory(task=f"Solve this: {job}\n{rules}", steps=[{"action": "ls"}], success=True))
        memory.learn()
    assert memory.recall(f"Solve this: knit a woollen scarf\n{rules}").similar == ()
    (match,) = memory.recall(f"Solve this: the JSON parser crashes, repair it\n{rules}").similar
    assert jobs[0] in memory.show(match.task).properties["text"]


@pytest.fixture
def talked_to(open_memory):
    """Tasks whose stated text says nothing, so only what the user said can find them."""

    def conversation(number):
        turns = [f"I'm {shop.NAMES[number % 7]}_{number}.", f"I don't want the {shop.THINGS[number % 2]} any more."]
        steps = [{"action": ToolCall.reply("Go on."), "result": turn} for turn in turns]
        steps[0]["observation"] = "Hi, I need some help with an order."
        run = shop.run(number, "return_order", True).to_record()
        return run | {"task": f"Script {number}", "steps": steps + run["steps"]}

    memory = open_memory()
    memory.ingest(map(conversation, range(8)))
    memory.learn()
    return memory


def test_a_conversation_finds_its_task_by_what_users_said(talked_to):
    guidance = talked_to.recall(user("Hello!", "This is fay_singh_5.", "Take back my lamp, I don't want it."))
    assert talked_to.show(guidance.similar[0].task).properties["task_id"] == "task-5"


def test_guidance_sharpens_as_a_conversation_goes_on(talked_to):
    episode = talked_to.episode(user("Hi, I need some help with an order."))
    vague = episode.guidance()
    assert not vague.similar
    assert {item.kind for item in vague.items} == {"lesson"}
    episode.reply("Go on.")
    episode.observe("I'm zed_park_99, and I don't want the lamp any more.")
    assert "workflow" in {item.kind for item in episode.guidance().items}


def test_pending_runs_do_not_crowd_out_the_tasks_that_teach(memory):
    before = memory.recall(NEW_TASK)
    waiting = [shop.run(n, "cancel_order", None, task=NEW_TASK, run_id=f"live-{n}") for n in range(100, 110)]
    memory.ingest(waiting, pending=True)
    memory.learn()
    assert memory.recall(NEW_TASK).items == before.items
    memory.set_outcome("live-100", True)
    memory.learn()
    assert memory.recall(NEW_TASK).similar[0].score == pytest.approx(1)


def test_a_workflow_comes_from_further_off_when_the_nearest_tasks_all_failed(open_memory):
    def attempt(thing, place, number, success):
        steps = [f"take {thing} 1 from shelf 1", f"oil {thing} 1 with can 1", f"put {thing} 1 in {place} 1"]
        task = f"oil a {thing} and put it in the {place}"
        return {
            "task": task,
            "task_id": number,
            "success": success,
            "steps": [{"action": each} for each in steps[: 1 + 2 * success]],
        }

    memory = open_memory()
    memory.ingest(
        [*(attempt("gear", "crate", number, False) for number in range(10)), attempt("bolt", "bin", 10, True)]
    )
    memory.learn()
    assert "oil gear with <object> → put gear in crate" in memory.recall("oil a gear and put it in the crate").text


def test_a_new_task_in_a_known_harness_is_told_what_the_machine_lacks(open_memory):
    rules = "\n".join(f"Rule {n}: issue exactly one shell command, then wait for its output." for n in range(20))
    step = {"action": {"name": "bash", "arguments": {"command": "xxd data"}}, "result": "bash: xxd: command not found"}
    memory = open_memory()
    jobs = ["fix the JSON parser", "bake bread", "plan a trip to Peru"]
    memory.ingest({"task": f"Solve this: {job}\n{rules}", "steps": [step], "success": True} for job in jobs)
    memory.learn()
    assert "`xxd`" in memory.recall(f"Solve this: knit a woollen scarf\n{rules}").text
    assert not memory.recall("knit a woollen scarf")
