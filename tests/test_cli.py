import json
import os
import subprocess
import sys

import pytest
import typer.main

from emg_neo4j import Trajectory, cli
from tests import shop


@pytest.fixture
def emg(memory, server_variables, monkeypatch, capsys):
    """Runs a command in this process, in a new namespace. Returns its standard output, read as JSON if it is."""
    for name, value in (server_variables | {"EMG_NAMESPACE": memory.namespace}).items():
        monkeypatch.setenv(name, value)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["emg", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        output, run.errors = capsys.readouterr()
        assert stopped.value.code == status, run.errors
        return json.loads(output) if "--json" in arguments else output

    return run


def write(path, runs):
    path.write_text("".join(json.dumps(run.to_record()) + "\n" for run in runs))
    return path


@pytest.fixture
def logs(tmp_path):
    return write(tmp_path / "runs.jsonl", shop.history(9))


def test_the_main_job(emg, logs):
    assert "Stored 15 runs (45 steps)" in emg("ingest", logs)
    assert "6 corrections" in emg("learn")
    assert "return_order" in emg("recall", shop.task_text(40))
    assert "Skipped 15: already stored." in emg("ingest", logs)
    assert emg("learn") == "Nothing new to learn.\n"
    assert emg("recall", "tune a piano") == ""
    assert "No guidance" in emg.errors


def test_what_was_learned_can_be_looked_at_and_overruled(emg, logs, tmp_path):
    emg("ingest", logs)
    emg("learn")
    guidance = emg("recall", shop.task_text(40), "--json")
    assert emg("feedback", guidance["id"], "--reward", 1, "--json")["reward"] == 1
    assert emg("stats", "--json")["failed"] == 6
    correction = emg("show", "--json")[0]
    assert "cancel_order" in emg("show", correction["id"][:8])
    assert "get_user" in emg("show", correction["successful"])
    assert "task-1" in emg("show", "task-1")
    lesson = emg("lessons", "--json")[0]["id"]
    emg("lessons", "disable", lesson)
    assert f"{lesson[:12]}  lesson, disabled" in emg("lessons")
    emg("report", "-o", tmp_path / "page.html")
    assert "cancel_order" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_namespace_is_moved_and_forgotten(emg, logs, tmp_path, open_memory):
    other = open_memory().namespace
    emg("ingest", logs)
    emg("export", tmp_path / "archive")
    assert emg("import", tmp_path / "archive", "-n", other, "--json")["stored"] == 15
    assert "Would forget 2 runs" in emg("forget", "--task", "task-1", "--dry-run")
    assert "Retired 6 runs" in emg("retire", "--tool", "return_order")
    assert "Forgot 15 runs" in emg("forget", "--all")
    assert len(emg("export", "--runs", "-n", other).splitlines()) == 15


def test_a_malformed_run_fails_the_command_but_not_its_neighbours(emg, logs):
    logs.write_text(logs.read_text() + "{broken\n")
    assert emg("ingest", logs, "--json", status=1)["stored"] == 15
    assert "runs.jsonl, line 16" in emg.errors
    assert "Traceback" not in emg.errors


def test_a_dry_run_shows_how_a_log_was_understood_and_stores_nothing(emg, tmp_path):
    path = write(tmp_path / "open.jsonl", [shop.run(1, "cancel_order", None, run_id="r")])
    output = emg("ingest", path, "--dry-run")
    assert "native" in output
    assert "No outcome for 1 run" in output
    assert emg("stats", "--json")["runs"] == 0
    emg("ingest", path, status=1)
    emg("ingest", path, "--pending")
    emg("outcome", "r", "--failure")
    assert emg("stats", "--json")["failed"] == 1


def test_a_dry_run_reads_refusals_by_the_profile(emg, logs, tmp_path):
    (tmp_path / "shop.toml").write_text("refusals = ['.*pending']")
    assert "refused" not in emg("ingest", logs, "--dry-run")
    assert 'refused: {"order_id"' in emg("ingest", logs, "--dry-run", "--profile", tmp_path / "shop.toml")


def test_a_dry_run_lists_the_results_that_it_takes_for_refusals_and_those_it_does_not(emg, tmp_path):
    results = ["Nothing happens.", "Zounds!", "Zounds!", "You find the code 4711.", "A wide hall. " * 20]
    steps = [{"action": "push wall", "result": result} for result in results]
    path = write(tmp_path / "cave.jsonl", [Trajectory(task="leave the cave", success=False, steps=steps)])
    assert "Refused: 1 of 5 steps" in emg("ingest", path, "--dry-run")
    rows = emg("ingest", path, "--dry-run", "--json", "--redact", "4711")["commonest_results"]
    assert [tuple(row.values()) for row in rows[:2]] == [("Nothing happens.", 1, True), ("Zounds!", 2, False)]
    assert len(rows) == 3
    assert "4711" not in str(rows)


@pytest.mark.parametrize("command", [["show"], ["lessons"], ["recall", "pack a bag"]])
def test_a_command_with_nothing_to_show_says_what_comes_first(emg, logs, command):
    emg(*command)
    assert "emg ingest" in emg.errors
    emg("ingest", logs)
    emg(*command)
    assert "wait for `emg learn`" in emg.errors


def test_files_that_were_passed_over_are_named(emg, logs, monkeypatch):
    monkeypatch.chdir(logs.parent)
    logs.with_name("notes.txt").write_text("To do")
    assert "Passed over 1 other file: notes.txt" in emg("ingest", ".")


def test_diff_needs_no_database_and_reports_no_secret(emg, logs, monkeypatch, tmp_path):
    monkeypatch.setenv("NEO4J_URI", "unusable")
    corrections = emg("diff", logs, "--exact", "--json", "--redact", "kettle|lamp")["corrections"]
    assert [(each["plan"]["cost"], each["plan"]["proof"]) for each in corrections] == [(1, "shortest")] * 6
    assert "lamp" not in str(corrections)
    assert "return_order" in emg("diff", logs)
    emg("diff", logs, "--html", tmp_path / "page.html")
    assert "return_order" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_escapes_in_a_log_never_reach_the_terminal(emg, tmp_path):
    nasty = {"task": "\x1b[2J[red]pack", "task_id": "\x1b]0;x\x07", "run_id": "\x1b[1m"}
    runs = [shop.run(1, "cancel_order", False, **nasty), shop.run(1, "return_order", True, **nasty | {"run_id": "b"})]
    path = write(tmp_path / "nasty.jsonl", runs)
    commands = [("diff", path), ("ingest", path, "--dry-run"), ("ingest", path), ("learn",), ("show",), ("show", "b")]
    output = "".join(emg(*command) + emg.errors for command in commands)
    assert "\x1b" not in output
    assert "[red]pack" in output


def test_evaluate_scores_unseen_tasks_beside_baselines_and_leaves_nothing(emg, tmp_path, driver):
    count = "MATCH (n:Emg) WHERE n.namespace STARTS WITH 'emg-evaluate' RETURN count(n)"
    before = driver.execute_query(count).records
    figures = emg("evaluate", write(tmp_path / "runs.jsonl", shop.history(30)), "--folds", 2, "--json")["figures"]
    assert (figures["guided"]["share"], figures["guided"]["baseline_share"]) == (1, 0)
    assert (figures["leaked"]["share"], figures["leaked"]["baseline_share"]) == (0, 1)
    assert (figures["risk_recall"]["hits"], figures["risk_recall"]["baseline_share"]) == (20, 0)
    assert driver.execute_query(count).records == before


def test_the_demo_gives_guidance(emg, memory):
    assert "focus on" in emg("demo", "-n", memory.namespace).partition("Guidance for a new task")[2]


def test_browser_is_given_the_address_and_a_query_that_runs(emg, logs, driver, neo4j):
    emg("ingest", logs)
    emg("learn")
    opened = emg("browser", "--json")
    assert neo4j.password not in opened["url"]
    assert driver.execute_query(opened["query"]).records


def commands(group):
    for command in group.commands.values():
        yield from commands(command) if hasattr(command, "commands") else [command]


def test_every_command_takes_json_and_namespace():
    for command in commands(typer.main.get_command(cli.app)):
        assert {"--json", "--namespace"} <= {name for option in command.params for name in option.opts}, command.name


def test_help_imports_nothing_heavy():
    code = "import sys, emg_neo4j.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], env=os.environ, text=True).split())
    assert not loaded & {"numpy", "neo4j", "pydantic", "scipy", "fastembed"}
