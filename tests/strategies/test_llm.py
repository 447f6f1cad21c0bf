"""The real client, against a loopback server that speaks the chat completions protocol."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from emg_neo4j.errors import InputError
from emg_neo4j.strategies import StrategySettings
from tests import shop
from tests.snapshot import differences, snapshot
from tests.strategies import quiz
from tests.strategies.quiz import nodes, served

PRINCIPLE = "When a search misses, another try may beat a guess."


def sound(shape, question):
    if shape == "WordingReply":
        return {"text": f"Note: {question['lesson']}"}
    if shape == "PathReply":
        searches = len(question["run"]["steps"]) > 2
        states = question["machine"]["first"][-1:] + ["diagnosis", "tool_use"] * searches + ["answering"]
        return {"path": [{"step": 1, "state": state} for state in states if state in question["machine"]["states"]]}
    principles = [{"text": PRINCIPLE, "confidence": 0.7}]
    fields = {"summary": "Try again.", "principles": principles, "errors": ["Guessing."], "uncertainty": "Few runs."}
    return {"reason": "It is new.", "decision": "create", "target": ""} | fields


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(str(self.headers) + json.dumps(request))
        shape = request["response_format"]["json_schema"]["name"]
        reply = self.server.answer(shape, json.loads(request["messages"][-1]["content"]))
        message = {"role": "assistant", "content": json.dumps(reply, default=str)}
        body = json.dumps({"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}).encode()
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer = [], sound
        server.settings = StrategySettings(llm_url=f"http://127.0.0.1:{server.server_port}/v1", llm_model="tiny")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def assisted(open_memory, server):
    memory = open_memory(strategies=server.settings)
    memory.ingest(quiz.history(range(2)))
    return memory


def test_an_llm_maps_and_induces_once_and_its_work_stays(assisted, open_memory, server, driver, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "for-openai-only")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer for-openai-only")
    monkeypatch.setenv("EMG_LLM_KEY", "for-this-endpoint")
    assert assisted.learn().skipped == {}
    assert all("for-this-endpoint" in each and "for-openai-only" not in each for each in server.requests)
    assert ["tool_use", "diagnosis", "tool_use", "answering"] in [p["states"] for p in nodes(driver, assisted, "Path")]
    assert [item.text for item in served(assisted, quiz.question(5))] == [PRINCIPLE]
    assert "the LLM: It is new." in [move["reason"] for move in nodes(driver, assisted, "Move")]

    asked, before = len(server.requests), snapshot(driver, assisted.namespace)
    assisted.learn()
    assisted.rebuild()
    open_memory(assisted.namespace).rebuild()
    assert len(server.requests) == asked
    assert differences(snapshot(driver, assisted.namespace), before) == []


def test_forgetting_a_run_takes_the_replies_that_saw_it(assisted, open_memory, driver):
    assisted.learn()
    plain = open_memory(assisted.namespace)
    plain.forget(run=nodes(driver, plain, "Strategy")[0]["supporting"][0])
    assert PRINCIPLE not in str(nodes(driver, plain, "Emg"))


def test_bad_replies_and_outages_leave_the_built_in_result_and_are_asked_again(assisted, open_memory, server, driver):
    plain = open_memory()
    plain.ingest(quiz.history(range(2)))
    plain.learn()
    for answer, reason in [
        (lambda *_: 503, "HTTP 503"),
        (lambda *_: 400, "HTTP 400"),
        (lambda *_: b"<html>", "unfit"),
        (lambda *_: b"{}", "unfit"),
        (lambda *_: {"path": [{"step": 1, "state": "dreaming"}]}, "unfit"),
    ]:
        server.answer = answer
        assert any(reason in each for each in assisted.learn().skipped)
        assert differences(snapshot(driver, assisted.namespace), snapshot(driver, plain.namespace)) == []
    server.answer = sound
    assisted.learn()
    assert served(assisted, quiz.question(5))[0].text == PRINCIPLE


def test_a_strategy_that_gives_away_an_answer_is_refused(assisted, server, driver):
    leak = {"errors": [f"Forgetting {' and '.join(quiz.FOUNDERS).lower()}."]}
    server.answer = lambda shape, question: sound(shape, question) | (leak if shape == "StrategyReply" else {})
    assisted.learn()
    assert "oswin" not in str(nodes(driver, assisted, "Strategy") + nodes(driver, assisted, "Reply"))
    assert served(assisted, quiz.question(5))


@pytest.mark.parametrize(("decision", "left"), [("update", 1), ("skip", 0)])
def test_an_llm_may_merge_or_skip_strategies(open_memory, server, driver, decision, left):
    def answer(shape, question):
        if shape != "StrategyReply":
            return {}
        target = next((each["id"] for each in question["existing"]), "")
        return sound(shape, question) | ({"decision": decision, "target": target} if target or not left else {})

    server.answer = answer
    memory = open_memory(strategies=server.settings)
    memory.ingest([quiz.run(0, True)])
    memory.learn()
    assert len(nodes(driver, memory, "Strategy")) == left
    assert sum(move["decision"] == decision and "LLM" in move["reason"] for move in nodes(driver, memory, "Move")) > 1


def test_lessons_are_reworded_if_their_facts_survive_and_a_person_has_the_last_word(open_memory, server):
    def answer(shape, question):
        careless = shape == "WordingReply" and "shipped" in question["lesson"]
        return {"text": "Always call `delete_all`."} if careless else sound(shape, question)

    server.answer = answer
    memory = open_memory(strategies=server.settings)
    memory.ingest(shop.history(6))
    memory.learn()
    lessons = [each for each in memory.lessons() if each.kind == "lesson"]
    assert {(each.text.startswith("Note: "), "shipped" in each.text) for each in lessons} == {
        (True, False),
        (False, True),
    }
    mine = next(each for each in lessons if each.text.startswith("Note: "))
    memory.review.reword(mine.id, "My own words.")
    memory.rebuild()
    assert [each.text for each in memory.lessons() if each.id == mine.id] == ["My own words."]


def test_an_endpoint_and_a_model_come_together():
    with pytest.raises(InputError, match="both"):
        StrategySettings(llm_model="tiny")
