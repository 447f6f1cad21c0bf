import json
from collections import Counter

import pytest
from hypothesis import given, settings

from emg_neo4j import Trajectory, read_trajectories
from emg_neo4j.graph.decision import ActionDecisionGraph
from emg_neo4j.graph.runs import Run
from emg_neo4j.ingestion import IngestError
from emg_neo4j.store.database import Database
from emg_neo4j.store.namespace import Namespace
from emg_neo4j.store.runs import graph_of
from tests import shop
from tests.generated import trajectories
from tests.snapshot import snapshot


def write(path, runs):
    path.write_text("".join(json.dumps(run.to_record()) + "\n" for run in runs))
    return path


def test_export_gives_back_every_run_whole_with_its_repeats(memory):
    extras = {"run_id": "r1", "tags": ["night"], "time": "2026-01-02T03:04:05Z", "ended": "done", "reward": 0.25}
    full = shop.run(1, "cancel_order", False, metadata={"customer": {"id": 10**30}}, **extras)
    runs = [full, shop.run(2, "return_order", True), shop.run(2, "return_order", True)]
    report = memory.ingest(runs)
    assert (report.stored, report.steps) == (3, 9)
    assert Counter(memory.export()) == Counter(runs)


def test_ingesting_twice_changes_nothing(memory, driver):
    runs = shop.history(3) * 2
    memory.ingest(runs)
    before = snapshot(driver, memory.namespace)
    report = memory.ingest(runs)
    assert (report.stored, report.skipped) == (0, {"already stored": len(runs)})
    assert memory.ingest(memory.export()).stored == 0
    assert snapshot(driver, memory.namespace) == before


def test_a_file_that_grew_and_moved_adds_only_what_is_new(memory, tmp_path):
    repeated = shop.run(1, "return_order", True)
    memory.ingest(read_trajectories(write(tmp_path / "a.jsonl", [repeated])))
    report = memory.ingest(read_trajectories(write(tmp_path / "b.jsonl", [repeated, *shop.history(1), repeated])))
    assert (report.stored, report.skipped) == (2, {"already stored": 1})


def test_a_graph_read_back_equals_the_one_written(memory, driver):
    space = Namespace(Database(driver=driver), memory.namespace)

    @given(trajectories())
    @settings(max_examples=30)
    def round_trip(trajectory):
        memory.ingest([trajectory])
        run = Run.of(trajectory)
        (row,) = space.run("runs/graphs", ids=[run.id])
        assert graph_of(row).model_dump() == ActionDecisionGraph.of(run).model_dump()

    round_trip()


def test_a_known_id_with_a_new_outcome_corrects_it(memory):
    memory.ingest([shop.run(1, "cancel_order", True, run_id="r")])
    assert memory.ingest([shop.run(1, "cancel_order", False, run_id="r")]).corrected == 1
    assert [run.success for run in memory.export()] == [False]


def test_a_known_id_with_other_steps_is_a_conflict_and_the_rest_is_stored(memory):
    first = shop.run(1, "cancel_order", True, run_id="r")
    memory.ingest([first])
    with pytest.raises(IngestError, match='"r" is already stored with other steps') as raised:
        memory.ingest([shop.run(1, "return_order", False, run_id="r"), shop.run(2, "return_order", True)])
    assert (raised.value.report.stored, raised.value.report.skipped) == (1, {"conflict": 1})
    assert first in memory.export()


def test_one_id_twice_in_a_call_is_one_run(memory):
    runs = [shop.run(1, "cancel_order", outcome, run_id="r") for outcome in (True, True, False)]
    report = memory.ingest(runs)
    assert (report.stored, report.corrected, report.skipped) == (1, 1, {"already stored": 1})


def test_the_good_runs_beside_a_malformed_one_are_stored(memory, tmp_path):
    path = write(tmp_path / "runs.jsonl", shop.history(2))
    lines = path.read_text().splitlines()
    empty = json.dumps({"task": "t", "steps": [], "success": True})
    path.write_text("\n".join([lines[0], '{"task": "t", "success": true, "steps": [{}]}', empty, *lines[1:]]))
    with pytest.raises(IngestError, match=r"runs.jsonl, line 2: steps\[0\].action") as raised:
        memory.ingest(read_trajectories(path))
    assert raised.value.report.skipped == {"malformed": 1, "no steps": 1}
    assert len(memory.export()) == 3


def test_runs_read_before_the_source_fails_are_kept(memory):
    def source():
        yield from shop.history(2)
        raise RuntimeError("the disk went away")

    with pytest.raises(RuntimeError):
        memory.ingest(source())
    assert len(memory.export()) == 3


def test_an_outcome_is_never_guessed(memory):
    run = shop.run(1, "cancel_order", None)
    with pytest.raises(IngestError, match="no outcome"):
        memory.ingest([run])
    memory.ingest([run], pending=True)
    assert memory.stats().pending == 1


@pytest.mark.parametrize(
    "text",
    [
        "'\"\\ \\u0041 `}) DETACH DELETE n // $scope",
        "nul\0 and \x1b[2J\x1b]0;title\x07 <script>alert(1)</script> [bold]",
        "lone \ud800 surrogate",
        "long " * 200_000,
    ],
    ids=["cypher", "controls", "surrogate", "megabyte"],
)
def test_any_text_stays_text(memory, text):
    def run(tool, success):
        steps = [
            {"action": text, "result": text, "thought": text},
            {"action": {"name": tool + text, "arguments": {text: text}}, "result": f"Error: {text}"},
            {"action": {"name": tool, "arguments": {"id": text}}, "result": text},
        ]
        names = {"task_id": text, "run_id": tool + text, "tags": [text], "metadata": {text: text}}
        return Trajectory(task=f"pack the box {text}", steps=steps, success=success, **names)

    runs = [run("ship", True), run("drop", False)]
    memory.ingest(runs)
    assert memory.learn().corrections == 1
    assert Counter(memory.export()) == Counter(runs)
    guidance = memory.recall(f"pack the box {text}")
    assert guidance.similar
    assert not {"\0", "\x1b"} & set(guidance.text)
