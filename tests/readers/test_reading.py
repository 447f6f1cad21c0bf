import gzip
import io
import json
import subprocess
import sys

import pytest

from emg_neo4j.errors import InputError
from emg_neo4j.graph.runs import Run
from emg_neo4j.readers import parsing, read_trajectories, streaming
from emg_neo4j.trajectory import Trajectory
from tests.readers import samples
from tests.readers.samples import lines, run

RUNS = [run(1, metadata={"note": "café \u2028 \ud83d", "cost": float("inf")}), run(2), run(3)]
ROWS = [json.dumps(record) for record in RUNS]
SAVED = {
    "JSON Lines": lines(*RUNS),
    "blank lines and no last newline": "\n" + "\n \n".join(ROWS),
    "Windows": b"\xef\xbb\xbf" + "\r\n".join(ROWS).encode(),
    "an array": RUNS,
    "an array on one line": json.dumps(RUNS),
    "an array with a run a line": "[\n" + ",\n".join(ROWS) + "\n]",
    "a wrapper": '{"version": 1, "runs": [\n' + ",\n".join(ROWS) + "\n]}",
    "an object of runs": dict(zip("abc", RUNS, strict=True)),
    "documents in a row": "\n".join(json.dumps(record, indent=2) for record in RUNS),
}


def ids(runs):
    return [Run.of(found).id for found in runs]


@pytest.fixture
def small_buffers(monkeypatch):
    for module in (parsing, streaming):
        monkeypatch.setattr(module, "WHOLE", 16)


@pytest.mark.parametrize("name", SAVED)
def test_however_a_file_is_saved_it_gives_the_runs_and_ids_of_model_validate(read, name):
    expected = [Trajectory.model_validate(record) for record in RUNS]
    found = read(SAVED[name])
    assert found == expected
    assert ids(found) == ids(expected)


def test_a_gzipped_file_reads_like_a_plain_one(read):
    assert read(gzip.compress(SAVED["Windows"]), "log.jsonl.gz") == read(RUNS)


@pytest.mark.parametrize("content", [lines(*RUNS), json.dumps(RUNS, indent=1), "\n".join(samples.REACT)])
def test_a_file_in_another_encoding_is_refused_with_the_fix(save, refused, content):
    runs, problems = refused(save(content.encode("utf-16")))
    assert (runs, [problem.cause for problem in problems]) == ([], ["the text is not UTF-8; save the file as UTF-8"])


@pytest.mark.parametrize("name", samples.FORMATS)
def test_a_streamed_document_reads_like_a_whole_one(read, request, name):
    whole = read(samples.FORMATS[name])
    request.getfixturevalue("small_buffers")
    streamed = read(samples.FORMATS[name])
    assert streamed == whole
    assert ids(streamed) == ids(whole)


@pytest.mark.parametrize("layout", [lambda runs: lines(*runs), json.dumps, lambda runs: json.dumps({"runs": runs})])
def test_the_first_run_comes_before_a_large_input_has_been_read(monkeypatch, layout):
    content = layout([run(n, notes="x" * 100_000) for n in range(200)]).encode()
    source = io.BytesIO(content)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(source))
    reading = read_trajectories("-")
    assert next(reading).task == "task 0"
    assert source.tell() < len(content) / 2
    assert [found.task for found in reading] == [f"task {n}" for n in range(1, 200)]
    assert reading.files[0].path == "<stdin>"


def test_identical_records_are_separate_runs_and_keep_their_ids_as_the_file_grows(read):
    record = {"messages": samples.OPENAI}
    before, after = (
        ids(read(lines(record, record))),
        ids(read(lines(run(), record, record, record), "moved.jsonl")),
    )
    assert after[1:3] == before
    assert len(set(after)) == 4


def test_an_unknown_field_tells_native_runs_apart(read):
    assert ids(read(run(seed=1))) != ids(read(run(seed=2)))


def test_every_good_run_comes_before_one_error_that_lists_the_rest(save):
    bad = ['{"task": "cut', run(steps=[{"result": "x"}]), run(success=None), {"colour": "red"}, {"task": "x"}]
    content = lines(
        bad[0], run(1), *bad[1:], run(steps=[]), run(steps=[{"action": "think: hm"}]), run(2, success=False)
    )
    path = save(content.encode() + b'{"task": "caf\xe9"}\n')
    reading, runs = read_trajectories(path), []
    with pytest.raises(InputError, match="6 problems") as error:
        runs.extend(reading)
    assert [found.task for found in runs] == ["task 1", "task 2"]
    for expected in (
        "line 1: not valid JSON",
        "line 3: steps[0].action: Field required",
        "line 4: no outcome",
        "line 5: not a known log format: found an object with the fields colour; expected",
        "line 6: steps: expected a list",
        "line 10: the text is not UTF-8",
    ):
        assert f"{path}, {expected}" in str(error.value)
    (report,) = reading.files
    assert (report.format, report.runs, report.steps, report.successes, report.failures) == (
        "native",
        2,
        2,
        1,
        1,
    )
    assert report.skipped == {"malformed": 3, "no outcome": 1, "no steps": 2, "not understood": 2}


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_that_breaks_off_keeps_the_runs_before_the_break(save, refused, indent):
    text = json.dumps(RUNS, indent=indent)
    runs, problems = refused(save(text[: text.index("task 3")]))
    assert [found.task for found in runs] == ["task 1", "task 2"]
    assert [(problem.place, problem.cause[:14]) for problem in problems] == [("after record 2", "not valid JSON")]


def test_a_damaged_file_does_not_stop_the_next(save, refused):
    runs, problems = refused([save(gzip.compress(b"x" * 999)[:-9], "a.jsonl.gz"), save(run(), "b.json")])
    assert len(runs) == 1
    assert problems[0].cause.startswith("cannot be read")


def test_folders_are_walked_in_order_and_what_is_no_log_is_passed_over(save, tmp_path):
    for name in ("b/2.jsonl", "a.json", "c/results.json", "b/1.jsonl"):
        save(run(name), name)
    others = {
        "LICENSE": "MIT",
        "README.md": "> Hi",
        "b/config.json": {"seed": 1},
        ".old.json": run(),
        "x.log": "> ok",
    }
    for name, content in others.items():
        save(content, name)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    reading = read_trajectories(tmp_path)
    assert [found.task[5:] for found in reading] == ["a.json", "b/1.jsonl", "b/2.jsonl", "c/results.json"]
    assert sorted(reading.passed_over) == sorted(str(tmp_path / name) for name in others)


@pytest.mark.parametrize("content", [{"rows": [1]}, "id,text\n1,hello\n", b"\x89PNG\x00\xff", "[1, 2]"])
def test_a_log_that_is_not_understood_is_an_error(save, tmp_path, refused, content):
    path = save(content, "agent.json")
    assert {problem.file for problem in refused(tmp_path)[1]} == {str(path)}


def test_a_folder_without_logs_is_an_error(save, tmp_path, refused):
    save("MIT", "LICENSE")
    assert "holds no logs" in refused(tmp_path)[1][0].cause


def test_an_empty_file_is_an_error_when_it_is_asked_for_by_name(save, tmp_path, refused):
    save(run(), "a.jsonl")
    assert refused(save("", "b.jsonl"))[1][0].cause == "it is empty"
    assert len(list(read_trajectories(tmp_path))) == 1


def test_a_missing_path_raises_at_once(save, tmp_path):
    with pytest.raises(InputError, match="gone: no such file"):
        read_trajectories([save(run()), tmp_path / "gone"])


def test_an_error_message_cannot_drive_the_terminal(save):
    with pytest.raises(InputError) as error:
        list(read_trajectories(save({"\x1b[2J\ud800": 1}, "\x1b[1m.json")))
    assert b"\x1b" not in str(error.value).encode()


def test_importing_the_readers_loads_nothing_heavy():
    code = "import sys, emg_neo4j.readers; print({'numpy', 'neo4j', 'scipy', 'rich'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
