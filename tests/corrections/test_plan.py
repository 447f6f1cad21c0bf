import json
import os
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emg_neo4j.corrections import Correction, EditPlan, diff
from emg_neo4j.errors import InputError
from emg_neo4j.trajectory import Trajectory

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)

calls = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["find", "book", "look"]),
        "arguments": st.dictionaries(st.sampled_from("xyz"), st.sampled_from([1, "a", {"p": 1, "q": 2}])),
    }
)
steps = st.lists(
    st.fixed_dictionaries(
        {
            "action": st.sampled_from(["look", "go to desk 1", "take pen 1 from desk 1", "ls -l"]) | calls,
            "result": st.sampled_from(["ok", "You see a pen 1.", "Nothing happens.", '{"a": 1, "b": 2}']),
        }
    ),
    min_size=1,
    max_size=8,
)


def compare(failed, successful):
    def run(steps, success):
        steps = [{"action": step, "result": "ok"} if isinstance(step, str) else step for step in steps]
        return Trajectory(task="tidy up", steps=steps, success=success)

    return diff(run(failed, False), run(successful, True))


def with_keys_reversed(value):
    if isinstance(value, dict):
        return {key: with_keys_reversed(value[key]) for key in reversed(value)}
    if isinstance(value, list):
        return [with_keys_reversed(item) for item in value]
    return '{"b":2,"a":1}' if value == '{"a": 1, "b": 2}' else value


@seeded
@given(steps, steps)
def test_the_plan_turns_the_failed_graph_into_the_successful_one(failed, successful):
    correction = compare(failed, successful)
    assert correction.plan.apply(correction.failed_graph) == correction.successful_graph
    assert correction.plan.lower_bound <= correction.plan.cost == len(correction.plan.operations)
    assert correction.mapping[0] == 0


@seeded
@given(steps, steps, st.randoms(use_true_random=False))
def test_any_mapping_gives_a_plan_that_applies(failed, successful, random):
    correction = compare(failed, successful)
    ours, theirs = correction.failed_graph, correction.successful_graph
    size = random.randint(0, min(len(ours.nodes), len(theirs.nodes)))
    pairs = zip(*(random.sample(range(len(graph.nodes)), size) for graph in (ours, theirs)), strict=True)
    assert EditPlan.of(ours, theirs, dict(pairs)).apply(ours) == theirs


@seeded
@given(steps, steps)
def test_key_order_does_not_show_in_the_plan(failed, successful):
    reordered = compare(with_keys_reversed(failed), with_keys_reversed(successful))
    assert reordered.plan.to_canonical_json() == compare(failed, successful).plan.to_canonical_json()


@seeded
@given(steps)
def test_a_run_needs_no_edits_to_become_itself(run):
    correction = compare(run, run)
    assert (correction.plan.operations, correction.plan.proof) == ((), "shortest")
    assert len(correction.common.nodes) == len(correction.failed_graph.nodes)
    assert len(correction.common.edges) == len(correction.failed_graph.edges)


@seeded
@given(steps, steps)
def test_key_edits_point_at_real_steps_and_operations(failed, successful):
    correction = compare(failed, successful)
    scores = [edit.score for edit in correction.key_edits]
    assert scores
    assert scores == sorted(scores, reverse=True)
    for edit in correction.key_edits:
        assert edit.failed_step in (None, *range(len(failed)))
        assert edit.successful_step in (None, *range(len(successful)))
        assert edit.operation in (None, *range(correction.plan.cost))


def test_spelling_does_not_show_in_the_plan():
    plain = compare(["go to desk 1", "look"], ["go to shelf 1", "take pen 1 from shelf 1"])
    loud = compare(["Go  to DESK 1", "LOOK "], ["go to Shelf 1", "Take pen 1 from  shelf 1"])
    assert loud.plan.to_canonical_json() == plain.plan.to_canonical_json()


def test_plans_and_key_edits_are_the_same_bytes_under_every_hash_seed():
    program = """
import random
from emg_neo4j.corrections import diff
from emg_neo4j.trajectory import Trajectory
rng = random.Random(1)
def run(success):
    steps = [
        {"action": f"{rng.choice(['take', 'put'])} {rng.choice('abcd')} to {rng.choice('xy')}",
         "result": rng.choice(["ok", "done", "Nothing happens."])}
        for _ in range(14)
    ]
    return Trajectory(task="put a to x", steps=steps, success=success)
for _ in range(5):
    correction = diff(run(False), run(True))
    print(correction.plan.to_canonical_json(), correction.model_dump_json())
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_a_deleted_actions_edges_are_edits_of_their_own_and_follow_the_node_edits():
    correction = compare(["wake", "eat", "nap"], ["wake", "eat"])
    node, edge = correction.plan.operations
    assert (node.kind, node.node, node.text) == ("delete_node", 3, "delete action 3: nap")
    assert (edge.kind, edge.source, edge.target, edge.observation) == ("delete_edge", 2, 3, "ok")
    assert correction.common.nodes == ((0, 0), (1, 1), (2, 2))
    assert correction.common.edges == ((0, 0), (1, 1))


def test_added_actions_continue_the_failed_graphs_numbering():
    operations = json.loads(compare(["wake"], ["wake", "eat", "work"]).plan.to_canonical_json())["operations"]
    assert [(edit["kind"], edit["node"]) for edit in operations[:2]] == [("add_node", 2), ("add_node", 3)]


def test_an_action_refused_in_one_run_only_is_a_relabelled_edge():
    (edit,) = compare([{"action": "open door", "result": "Nothing happens."}], ["open door"]).plan.operations
    assert (edit.kind, edit.valid, edit.new_valid) == ("relabel_edge", False, True)


def test_a_plan_refuses_a_graph_that_it_was_not_made_for():
    plan = compare(["wake", "nap"], ["wake"]).plan
    with pytest.raises(InputError, match="another graph"):
        plan.apply(compare(["wake", "eat"], ["wake"]).failed_graph)


def test_an_unproven_plan_says_how_far_over_it_may_be():
    assert EditPlan(operations=(), cost=9, lower_bound=7).proof == "at most 2 over"


def test_a_correction_survives_pickle_and_json():
    correction = compare(["wake", "nap", "eat"], ["rise", "wake", "work"])
    assert pickle.loads(pickle.dumps(correction)) == correction
    assert Correction.model_validate_json(correction.model_dump_json()).plan == correction.plan
