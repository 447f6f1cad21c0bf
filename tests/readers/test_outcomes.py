import pytest

from emg_neo4j.errors import InputError
from emg_neo4j.graph.runs import Run
from emg_neo4j.readers import read_trajectories
from tests.readers import samples
from tests.readers.samples import lines, run

UNJUDGED = lines(*(run(success=None, task_id="t", run_id=name, eval={"ok": name == "007"}) for name in ("007", "8")))
FILES = {
    "CSV": "run_id,success\n007,true\n8,false\n",
    "a spreadsheet": "\ufeffResults of May;\r\n\r\nRun ID;Reward\r\n007;1,0\r\n;\r\n8; 0,5\r\n",
    "tabs and words": "Outcome\tTask\trunId\nPASS\tt\t007\nfailed\tt\t8\n",
    "an object": {"007": True, "8": 0},
    "an object of reports": {"007": {"resolved": True}, "8": {"resolved": False}},
    "rows": [{"id": "007", "success": "yes"}, {"id": 8, "success": "no"}],
    "JSON Lines": lines({"run_id": "007", "reward": 1}, {"run_id": "8", "reward": 0}),
}


def verdicts(runs):
    return [found.success for found in runs]


def test_an_outcome_is_never_guessed(save, refused, read):
    runs, problems = refused(save({"messages": samples.OPENAI, "status": "completed", "score": 1, "passed": 3}))
    assert not runs
    assert problems[0].cause.startswith("no outcome")
    assert verdicts(read(UNJUDGED, pending=True)) == [None, None]


def test_true_or_false_only_fills_the_gaps(read):
    assert verdicts(read(lines(run(), run(success=None)), success=False)) == [True, False]


@pytest.mark.parametrize("success", ["eval.ok", {"007": True, "t": False}, lambda run: run.run_id == "007"])
def test_an_outcome_comes_from_a_field_a_mapping_or_a_function(read, success):
    assert verdicts(read(UNJUDGED, success=success)) == [True, False]


@pytest.mark.parametrize("name", FILES)
def test_an_outcome_comes_from_a_file_beside_the_logs(save, tmp_path, name):
    save(UNJUDGED, "runs.jsonl")
    assert verdicts(read_trajectories(tmp_path, success=str(save(FILES[name], "verdicts.txt")))) == [
        True,
        False,
    ]


def test_a_particular_outcome_overrules_the_log_and_leaves_the_runs_id(read):
    content = lines(run(task_id="a", reward=1), run(task_id="b"))
    before, after = read(content), read(content, success={"a": False})
    assert [(found.success, found.reward) for found in after] == [(False, None), (True, None)]
    assert [Run.of(found).id for found in after] == [Run.of(found).id for found in before]


def test_a_run_is_named_by_its_file_its_trace_or_a_score(read):
    assert verdicts(read(samples.OPENAI, "chat-1.json", success={"chat-1": True})) == [True]
    assert verdicts(read(samples.LANGSMITH, success={"t1": 0.25})) == [False]
    assert verdicts(read(samples.LANGFUSE, success="metadata.scores.solved")) == [True]


def test_a_run_id_of_one_task_does_not_judge_another_tasks_run(read, save):
    content = lines(*(run(success=None, task_id=task, run_id="1") for task in "ab"))
    assert verdicts(read(content, success=save("task_id,run_id,success\na,1,true\n", "o.csv"))) == [
        True,
        None,
    ]


def test_ids_match_after_a_table_library_or_an_editor_has_changed_their_form(read, save):
    content = lines(run(success=None, task_id=7.0), run(success=None, task_id="caf\u00e9"))
    runs = read(content, success=save("task_id,success\n7.0,1\ncafe\u0301,0\n", "o.csv"))
    assert [(found.task_id, found.success) for found in runs] == [("7", True), ("caf\u00e9", False)]


def test_contradictory_outcomes_are_an_error(save, refused):
    runs, problems = refused(save(UNJUDGED), success=save("task_id,success\nt,true\nt,false\n", "o.csv"))
    assert not runs
    assert "different outcomes" in problems[0].cause


def test_a_field_that_no_record_has_is_an_error_even_if_the_log_has_outcomes(save, refused):
    assert "sucess" in str(refused(save(run()), success="sucess")[1][0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("run_id,success\n1,true\n2,maybe\n", r'o\.csv, line 3: "maybe" is not an outcome'),
        ("run_id,score\n1,40\n", "line 2: a score must be from 0 to 1"),
        ("run_id,reward\n1,0,5\n", "line 2 has more cells"),
        ("run_id,colour\n1,red\n", "expected an id column"),
    ],
)
def test_a_bad_outcomes_file_is_refused_before_any_run_is_read(save, content, cause):
    with pytest.raises(InputError, match=cause):
        read_trajectories(save(UNJUDGED), success=save(content, "o.csv"))


def test_a_missing_outcomes_file_is_not_taken_for_a_field(save):
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        read_trajectories(save(UNJUDGED), success="gone.csv")
