"""The examples in the manual run."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import emg_neo4j
from emg_neo4j import Memory, cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# These wait for a person or a client, act on the suite's own server, or need the benchmarks' data.
NOT_RUN = re.compile(r"emg (browser|mcp|server)|DATA|--llm-url")


@pytest.fixture
def readers_folder(tmp_path, monkeypatch, server_variables):
    """A folder with the demo's runs in runs/. The namespaces that a page opens are deleted afterwards."""
    (tmp_path / "runs").mkdir()
    shutil.copy(Path(emg_neo4j.__file__).parent / "demo" / "runs.jsonl", tmp_path / "runs")
    monkeypatch.chdir(tmp_path)
    for name, value in server_variables.items():
        monkeypatch.setenv(name, value)
    opened, initialize = [], Memory.__init__

    def noting(memory, *arguments, **options):
        initialize(memory, *arguments, **options)
        opened.append(memory)

    monkeypatch.setattr(Memory, "__init__", noting)
    yield
    for memory in opened:
        memory.close()
    for namespace in {memory.namespace for memory in opened}:
        with Memory(namespace) as memory:
            memory.drop()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_run(page, readers_folder, monkeypatch):
    variables = {"__name__": "__main__"}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, str(page), "exec"), variables)
            continue
        lines = (line for line in re.findall(r"^\$ (emg .*)", code, re.MULTILINE) if not NOT_RUN.search(line))
        for command in (command for line in lines for command in line.split(" && ")):
            monkeypatch.setattr(sys, "argv", shlex.split(command, comments=True))
            with pytest.raises(SystemExit) as stopped:
                cli.main()
            assert stopped.value.code == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
