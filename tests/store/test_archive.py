import pytest

from emg_neo4j import Profile
from emg_neo4j.errors import InputError
from tests import shop
from tests.snapshot import differences, snapshot


@pytest.fixture
def used(open_memory):
    """A namespace with some of everything that people put there."""
    memory = open_memory(profile=Profile(ignore_arguments=["note"]))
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


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[:-1], "not complete"),
        (lambda lines: lines[:1] + lines[2:], "not complete"),
        (lambda lines: [*lines[:2], lines[2][:40], *lines[3:]], "line 3"),
        (lambda lines: lines[1:], "not an archive"),
        (lambda lines: [lines[0].replace('"version": 1', '"version": 2'), *lines[1:]], "newer"),
    ],
)
def test_a_damaged_archive_imports_nothing(open_memory, memory, tmp_path, damage, cause):
    source, path = open_memory(), tmp_path / "archive.jsonl"
    source.ingest(shop.history(2))
    source.export_archive(path)
    path.write_text("\n".join(damage(path.read_text().splitlines())))
    with pytest.raises(InputError, match=f"archive.jsonl.*{cause}"):
        memory.import_archive(path)
    assert memory.stats().runs == 0
