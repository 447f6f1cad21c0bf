import os

import pytest

from emg_neo4j import Profile
from emg_neo4j.errors import InputError, StoreError
from emg_neo4j.strategies import StrategySettings
from tests import shop
from tests.snapshot import differences, snapshot


@pytest.fixture
def used(open_memory):
    """A namespace with some of everything that people put there."""
    memory = open_memory(profile=Profile(ignore_arguments=["note"]), strategies=StrategySettings(machine="acting"))
    memory.ingest([*shop.history(6), shop.run(7, "cancel_order", None, run_id="later")], pending=True)
    memory.ingest([shop.run(8, "return_order", True, tags=["old"]), shop.run(9, "cancel_order", True, run_id="gone")])
    memory.set_outcome("later", False)
    memory.retire(tag="old")
    memory.forget(run="gone")
    memory.feedback(memory.recall(shop.task_text(10)).id, reward=1, baseline=0.5)
    memory.review.disable(memory.lessons()[0].id)
    memory.review.add("Be polite.")
    return memory


def test_a_namespace_moves_without_loss_and_a_second_import_changes_nothing(used, memory, driver, tmp_path):
    used.export_archive(tmp_path / "archive.jsonl")
    for _ in range(2):
        memory.import_archive(tmp_path / "archive.jsonl")
        assert differences(snapshot(driver, memory.namespace), snapshot(driver, used.namespace)) == []
    assert memory.recall(shop.task_text(10)).items == used.recall(shop.task_text(10)).items


def test_the_paths_that_an_llm_read_move_too(open_memory, memory, driver, tmp_path):
    source = open_memory()
    source.ingest(shop.history(1))
    read = {"llm_machine": "m", "llm_model": "tiny", "llm_states": ["acting"]}
    driver.execute_query("MATCH (run:Run {namespace: $name}) SET run += $read", name=source.namespace, read=read)
    source.export_archive(tmp_path / "archive.jsonl")
    memory.import_archive(tmp_path / "archive.jsonl")
    (run,) = driver.execute_query("MATCH (run:Run {namespace: $name}) RETURN run", name=memory.namespace).records[0]
    assert read.items() <= dict(run).items()


def test_an_archive_saved_by_a_windows_editor_is_the_same_archive(open_memory, memory, tmp_path):
    source, path = open_memory(), tmp_path / "archive.jsonl"
    source.ingest(shop.history(2))
    source.export_archive(path)
    path.write_bytes(path.read_text().replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert memory.import_archive(path).stored == 3


def test_a_damaged_archive_is_explained_and_imports_nothing(used, memory, driver, tmp_path):
    path = tmp_path / "archive.jsonl"
    used.export_archive(path)
    whole = path.read_bytes()
    lines = whole.splitlines(keepends=True)
    for damaged, cause in [
        (b"", "not complete"),
        (b"".join(lines[:-1]), "not complete"),
        (b"".join(lines[:1] + lines[2:]), "not complete"),
        (b"".join([*lines[:2], b"\n", lines[2][:40]]), "line 4: Invalid JSON"),
        (b"".join(lines[1:]), "not an archive"),
        (whole + whole, f"line {len(lines) + 1}: this line does not belong"),
        (whole.decode().encode("utf-16"), "not UTF-8"),
        (whole.replace(b'"version": 1', b'"version": 2'), "newer"),
        (whole.replace(b'"stored": "', b'"stored": "x'), "line 2: run.stored"),
        (whole.replace(b'"changes": [', b'"changes": [NaN, '), r"feedback.changes\[0\]"),
        (whole.replace(b'"changes": [', b'"note": {}, "changes": ['), "feedback.note"),
        (whole.replace(b'"disabled"', b'"off"'), "override.status"),
    ]:
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=f"archive.jsonl.*{cause}"):
            memory.import_archive(path)
    assert not driver.execute_query("MATCH (n:Emg {namespace: $name}) RETURN n", name=memory.namespace).records


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_an_archive_in_a_pipe_is_refused_and_not_taken_for_empty(memory):
    reading, writing = os.pipe()
    with open(reading), open(writing, "w"), pytest.raises(InputError, match="save it to a file"):
        memory.import_archive(f"/dev/fd/{reading}")


def test_an_export_that_fails_leaves_the_last_one(open_memory, tmp_path):
    path = tmp_path / "archive.jsonl"
    path.write_text("last night")
    with pytest.raises(StoreError):
        open_memory(database="absent").export_archive(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["last night"]


def test_an_import_that_ends_in_a_conflict_still_forgets_what_the_archive_says_was_forgotten(open_memory, tmp_path):
    source, target = open_memory(), open_memory()
    for memory, tool in ((source, "return_order"), (target, "cancel_order")):
        memory.ingest([shop.run(1, tool, True, run_id="differs"), shop.run(2, "return_order", True, run_id="gone")])
    source.forget(run="gone")
    source.export_archive(tmp_path / "all.jsonl")
    with pytest.raises(InputError):
        target.import_archive(tmp_path / "all.jsonl")
    assert [run.run_id for run in target.export()] == ["differs"]
