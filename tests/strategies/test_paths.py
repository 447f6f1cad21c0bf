from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emg_neo4j import Trajectory
from emg_neo4j.errors import InputError
from emg_neo4j.strategies import StrategySettings
from emg_neo4j.strategies.machine import BUILT_IN, START, built_in, state_name
from emg_neo4j.strategies.paths import LONGEST_PATH, machine_for, tidied
from tests import shop
from tests.strategies import quiz


def states(*steps, task="tidy the kitchen"):
    steps = [{"action": step} if isinstance(step, str) else step for step in steps]
    return quiz.path(Trajectory(task=task, steps=steps, success=True)).states


def test_thoughts_and_actions_both_shape_a_path():
    expected = ("planning", "tool_use", "knowledge_gap", "tool_use", "analysis", "answering")
    assert quiz.path(quiz.run(0, True)).states == expected


def test_runs_that_differ_only_in_their_values_take_one_path():
    assert quiz.path(quiz.run(0, True)).id == quiz.path(quiz.run(1, True)).id != quiz.path(quiz.run(0, False)).id


def test_a_run_that_changes_something_keeps_the_name_of_that_tool_only():
    assert quiz.path(shop.run(1, "return_order", True)).states == ("inspecting", "acting: return_order")


def test_wandering_and_repeated_refusals_are_noise():
    refused = {"action": "take mug 1 from shelf 1", "result": "Nothing happens."}
    wandering = states("go to desk 1", refused, refused, "go to shelf 1", "open drawer 1", "take mug 1 from drawer 1")
    assert wandering == ("exploring", "refusal: take", "acting: take")


def test_a_cycle_counts_twice_at_most():
    assert states(*["push cart", "pull cart"] * 9) == ("acting: push", "acting: pull") * 2


def test_shell_commands_become_states_that_name_no_script():
    found = states("ls -la", "cat > ana.py <<EOF", "./ana.py --fast", "python -m pytest")
    assert found == ("inspecting", "editing", "acting", "checking")


@pytest.mark.parametrize("name", BUILT_IN)
@given(st.data())
def test_any_sequence_is_tidied_into_a_short_legal_path(name, data):
    machine = built_in(name)
    labels = [*machine.states, *(f"acting: tool{number}" for number in range(40) if "acting" in machine.states)]
    path = tidied(machine, data.draw(st.lists(st.sampled_from(labels), min_size=60, max_size=120)))
    assert len(path.states) <= LONGEST_PATH
    assert all(b in machine.transitions[a] for a, b in pairwise(map(state_name, (START, *path.states))))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('[states.a]\nnext = ["b"]', "a leads to 'b', which is not a state"),
        ('[states.a]\nthought = ["("]', "not a regular expression"),
        ('[states.a]\nthought = ["(?i)x"]', "not a regular expression"),
        ('[states.a]\nsigns = ["smell"]', r"states\.a\.signs"),
        ("[states.a]\n[states.end]", "'end' cannot be the name of a state"),
        ("[states.a", "line 3|end of document"),
    ],
)
def test_a_faulty_machine_is_refused_with_its_file_and_the_cause(tmp_path, body, cause):
    file = tmp_path / "mine.toml"
    file.write_text(f'name = "mine"\nfirst = ["a"]\n{body}')
    with pytest.raises(InputError, match=rf"mine\.toml: .*({cause})"):
        StrategySettings(machine=file)


@pytest.mark.parametrize(
    ("task", "machine"), [("Can you restart the server?", "acting"), ("Could you tell me who runs it?", "answering")]
)
def test_a_polite_request_is_no_question(run_of, task, machine):
    assert machine_for(run_of(task, {"name": "server"}, {"name": "reply"})).name == machine
