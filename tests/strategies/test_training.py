import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from emg_neo4j.errors import InputError
from emg_neo4j.guidance.credit import credit_of
from emg_neo4j.integrations.trl import Coach
from tests import shop
from tests.strategies import quiz
from tests.strategies.quiz import nodes, served

TRAINING = [shop.task_text(number) for number in range(20, 30)]
UNSEEN = shop.task_text(40)


def harmed(task, guidance):
    return 0.2 if guidance else 0.9


def weights(driver, memory):
    return {node["id"]: node["value"] for node in nodes(driver, memory, "Weight") if abs(node["value"]) > 1e-12}


def edges(driver, memory):
    query = "MATCH (a:Emg {namespace: $name})-[r:FOLLOWS|SUPPORTS]->(b) RETURN a.id + '-' + b.id, r.weight - r.prior"
    return dict(map(tuple, driver.execute_query(query, name=memory.namespace).records))


@pytest.fixture
def open_shop(open_memory):
    def open_one():
        memory = open_memory()
        memory.ingest(shop.history(6))
        memory.learn()
        return memory

    return open_one


def test_a_lone_harmful_strategy_stops_being_served_for_good(open_shop, open_memory, driver, tmp_path):
    memory = open_shop()
    assert len(served(memory, UNSEEN)) == 1
    report = memory.train(TRAINING, harmed, episodes=12)
    assert served(memory, UNSEEN) == []
    assert [point.episode for point in report.curve] == list(range(1, 13))
    assert [point.reward for point in report.curve].count(0.2) == report.guided > 0
    trained = edges(driver, memory)
    assert min(trained.values()) < 0

    memory.rebuild()
    memory.export_archive(tmp_path / "archive")
    copy = open_memory()
    copy.import_archive(tmp_path / "archive")
    for each in (memory, copy):
        assert edges(driver, each) == pytest.approx(trained)
        assert served(each, UNSEEN) == []


def test_training_that_is_cut_short_resumes_to_the_same_weights(open_shop, driver):
    whole, cut = open_shop(), open_shop()
    calls = []

    def failing(task, guidance):
        calls.append(task)
        if len(calls) == 8:
            raise KeyboardInterrupt
        return harmed(task, guidance)

    expected = whole.train(TRAINING, harmed, seed=3)
    with pytest.raises(KeyboardInterrupt):
        cut.train(TRAINING, failing, seed=3)
    report = cut.train(TRAINING, failing, seed=3)
    assert 0 < report.resumed < 10
    assert report.curve == expected.curve
    assert weights(driver, cut) == pytest.approx(weights(driver, whole))


def test_feedback_counts_once_for_each_guidance_and_reaches_lessons_too(open_shop, open_memory, driver):
    memory = open_shop()
    guidance = memory.recall(UNSEEN)
    (before,) = served(memory, UNSEEN)
    memory.feedback(guidance.id, 1.0, baseline=0.0)
    once = weights(driver, memory)
    assert served(memory, UNSEEN)[0].probability > before.probability
    assert all(credit_of(item.id, once) > 0 for item in guidance.items)
    assert "lesson" in {item.kind for item in guidance.items}

    assert memory.feedback(guidance.id, 0.0, baseline=0.5).replaced
    memory.feedback(guidance.id, 1.0, baseline=0.0)
    assert weights(driver, memory) == pytest.approx(once)

    clients = [open_memory(memory.namespace) for _ in range(4)]
    ids = [memory.recall(UNSEEN).id for _ in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda client, name: client.feedback(name, 1.0), clients * 2, ids))
    assert weights(driver, memory)["reports-all"] == 9
    assert memory.feedback(memory.recall(UNSEEN).id, 1.0).baseline > 0.9


def test_rollouts_are_stored_once_and_give_strategies(memory):
    outcomes = iter([True, False] * 3)

    def agent(task, guidance):
        return quiz.run(task["number"], next(outcomes))

    tasks = [{"task": quiz.question(number), "number": number} for number in range(3)]
    assert len(memory.roll_out(tasks, agent, 2)) == 6
    assert memory.roll_out(tasks, agent, 2) == []
    assert memory.learn().strategies > 0


def test_what_cannot_be_trained_is_refused_with_the_cause(open_shop, memory):
    with pytest.raises(InputError, match="no strategies to train"):
        memory.train(TRAINING, harmed)
    learned = open_shop()
    for tasks, agent, cause in [
        ("one task", harmed, "a list"),
        (["a", {"text": "b"}], harmed, "Task 2 has no text"),
        (TRAINING, lambda *_: "an answer", "returned 'an answer'"),
        (TRAINING, lambda *_: float("nan"), "finite reward"),
    ]:
        with pytest.raises(InputError, match=cause):
            learned.train(tasks, agent)
    assert learned.stats().feedback == 0


def test_emg_train_loads_an_agent_from_the_working_folder(open_shop, server_variables, tmp_path):
    memory = open_shop()
    (tmp_path / "mine.py").write_text("def play(task, guidance):\n    print('thinking')\n    return not guidance\n")
    (tmp_path / "tasks").write_text(f"{TRAINING[0]}\r\n\r\n{json.dumps({'task': TRAINING[1]})}", encoding="utf-8-sig")
    command = ["train", "tasks", "--agent", "mine:play", "--episodes", "6", "--json", "-n", memory.namespace]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "emg_neo4j.cli", *command],
        cwd=tmp_path,
        env=os.environ | server_variables,
        capture_output=True,
        check=True,
    )
    assert [point["baseline"] for point in json.loads(done.stdout)["curve"]] == [1] * 6
    assert served(memory, UNSEEN) == []


def test_a_coach_guides_each_group_of_prompts_and_reports_its_mean_reward(open_shop, driver):
    memory = open_shop()
    coach = Coach(memory)
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": TRAINING[0]}]
    batch = coach.guided({"prompt": [chat, chat, chat, UNSEEN]})
    assert batch["prompt"][0][0] == chat[0]
    assert batch["prompt"][0][1]["content"] == f"{memory.recall(TRAINING[0], max_tokens=300).text}\n\n{TRAINING[0]}"
    assert chat[1]["content"] == TRAINING[0]
    assert batch["prompt"][3].endswith(f"\n\n{UNSEEN}")

    reward = coach.reward(lambda completions, **_: completions)
    assert reward(completions=[1, 0, None, 1], **batch) == [1, 0, None, 1]
    reward(completions=[0], **coach.guided({"prompt": [chat]}, feedback=False))
    assert sorted(node["reward"] for node in nodes(driver, memory, "Feedback")) == [0.5, 1]
