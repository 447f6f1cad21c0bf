import pytest
from hypothesis import given
from pydantic import ValidationError

from emg_neo4j import Trajectory
from emg_neo4j.graph.decision import ActionDecisionGraph
from emg_neo4j.graph.runs import Run
from emg_neo4j.limits import MAX_NESTING, MAX_STEPS, MAX_TEXT
from tests.generated import trajectories


def run_of(*steps, **fields):
    return Run.of(Trajectory.model_validate({"task": "t", "success": True, "steps": steps} | fields))


def edges_of(*steps):
    graph = ActionDecisionGraph.of(run_of(*steps))
    return [
        (graph.nodes[e.source].text, graph.nodes[e.target].text, e.observation, e.valid, e.steps) for e in graph.edges
    ]


def test_refusals_fan_out_from_the_last_valid_action():
    assert edges_of(
        {"observation": "A room.", "action": "go to desk", "result": "A desk."},
        {"action": "take pen", "result": "Nothing happens."},
        {"action": "take cup", "result": "Nothing happens."},
        {"action": "take mug", "result": "You take it."},
    ) == [
        ("INIT", "go to desk", "A room.", True, (0,)),
        ("go to desk", "take pen", "A desk.", False, (1,)),
        ("go to desk", "take cup", "A desk.", False, (2,)),
        ("go to desk", "take mug", "A desk.", True, (3,)),
    ]


def test_equal_edges_merge_and_keep_their_steps():
    left, right = {"action": "left", "result": "L"}, {"action": "right", "result": "R"}
    assert edges_of(left, right, left, right) == [
        ("INIT", "left", "", True, (0,)),
        ("left", "right", "L", True, (1, 3)),
        ("right", "left", "R", True, (2,)),
    ]


@given(trajectories())
def test_the_order_of_a_run_can_be_read_back(trajectory):
    run = Run.of(trajectory)
    graph = ActionDecisionGraph.of(run)
    assert [graph.nodes[node].action for node in graph.order()] == [step.action for step in run.steps]


def test_a_closing_submit_is_no_refusal():
    submit = {"action": "submit", "result": "Error: action was not executed"}
    assert [step.valid for step in run_of(submit, submit).steps] == [False, True]


@pytest.mark.parametrize(
    ("command", "valid"),
    [("make && xxd out", True), ("xxd out && make", False), ("cd build && xxd out", False), ("xxd out", False)],
)
def test_a_command_is_refused_only_if_the_shell_lacks_its_first_program(command, valid):
    result = {"returncode": 127, "output": "/bin/sh: 1: xxd: not found\n"}
    assert run_of({"action": command, "result": result}).steps[0].valid is valid


def test_what_a_user_answers_is_no_refusal():
    reply = {"action": {"name": "reply", "arguments": {"text": "Which?"}}, "result": "I can't remember."}
    assert run_of(reply).steps[0].valid


def test_a_thought_is_never_a_step():
    thinking = {"action": {"name": "think", "arguments": {"thought": "Look first."}}, "observation": "A room."}
    (step,) = run_of(thinking, {"action": "look"}, {"action": "think: Done."}).trajectory.steps
    assert (step.action, step.thought, step.observation) == ("look", "Look first.\nDone.", "A room.")


def test_a_task_is_its_id_with_its_text():
    step = {"action": "a"}
    keys = [
        run_of(step, task_id=name, task=text).task_key for name, text in [(1, "x"), ("1", "X "), (1, "y"), (2, "x")]
    ]
    assert keys[0] == keys[1]
    assert len(set(keys)) == 3


def test_a_task_with_no_id_is_its_text_with_its_first_observation():
    assert run_of({"action": "a", "observation": "1"}).task_key != run_of({"action": "a", "observation": "2"}).task_key


@pytest.mark.parametrize(("reward", "success"), [(1, True), (0.9, False), (None, None)])
def test_only_a_full_reward_is_a_success(reward, success):
    assert run_of({"action": "a"}, success=None, reward=reward).success is success


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


@pytest.mark.parametrize(
    "fields",
    [
        {"steps": [{"action": "a"}] * (MAX_STEPS + 1)},
        {"steps": [{"action": "a", "result": "x" * (MAX_TEXT + 1)}]},
        {"metadata": nested(MAX_NESTING + 1)},
        {"steps": [{"action": {"name": "a", "arguments": nested(100_000)}}]},
    ],
    ids=["steps", "text", "metadata", "arguments"],
)
def test_a_run_past_a_limit_is_refused(fields):
    with pytest.raises(ValidationError, match="the limit of"):
        run_of({"action": "a"}, **fields)
