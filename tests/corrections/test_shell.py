import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emg_neo4j.graph.shell import programs, split_command


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd /app && make -j2 || echo failed; ls | wc -l", ("cd", "make", "echo", "ls", "wc")),
        ("grep 'a && b; c' notes.txt", ("grep",)),
        ('echo "one | two \\" ; three"', ("echo",)),
        ("sudo -E CC=gcc timeout 30 /usr/bin/make", ("make",)),
        ("git -C /repo commit -m done && python3 -m pytest", ("git commit", "python -m pytest")),
        ("# look first; then act\nls \\\n  -la", ("ls",)),
        ("for f in *.c; do gcc $f; done", ("gcc",)),
        ("echo $(date; whoami) && (cd x; pwd)", ("echo", "cd", "pwd")),
        ("echo 'never closed; rm x", ("echo",)),
        ("", ()),
    ],
)
def test_a_command_names_the_programs_that_a_shell_would_run(command, expected):
    assert programs(command) == expected


def test_a_here_document_is_text_and_not_commands():
    write, mode, run = split_command("cat <<'EOF' > run.py && chmod +x run.py\nrm = 1; ls = 2\nEOF\n./run.py")
    assert (write.program, write.outputs, write.body) == ("cat", ("run.py",), "rm = 1; ls = 2")
    assert (mode.text, run.program) == ("chmod +x run.py", "run.py")


def test_only_redirections_to_files_are_outputs():
    (part,) = split_command('sort -u < in.txt > "out file.txt" 2>&1 2>/dev/null')
    assert (part.arguments, part.outputs) == (("-u",), ("out file.txt",))


@settings(derandomize=True, max_examples=300, database=None)
@given(st.lists(st.sampled_from([*"a \n'\"\\$()<>&|;#", "<<E", "\nE\n"])).map("".join))
def test_any_text_splits_into_parts_of_itself(command):
    assert all(part.program and part.text in command for part in split_command(command))
