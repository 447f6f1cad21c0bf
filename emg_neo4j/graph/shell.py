"""Splitting a shell command into its parts, without running or expanding anything.

Agents write broken and cut-off commands, which a full parser would refuse. This never fails.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

_TOKEN = re.compile(
    r"""
      (?P<skipped>\\\n|\#[^\n]*)
    | <<-?[ \t]*['"\\]?(?P<delimiter>\w+)['"]?
    | (?P<redirect>[0-9&]?>[>|&]?|<<<|<)
    | (?P<separator>&&|\|\||[;&|\n()])
    | (?P<word>(?:
          [^\s;&|()<>'"\\$]++ | \$\((?:[^()]++|\([^()]*+\))*+\) | \$ | \\.
        | '[^']*+'? | "(?:[^"\\]++|\\.)*+"?
      )++)
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]++|\\.)*+)\"""", re.DOTALL)
# Words that stand before the program: keywords, wrappers and assignments.
_PREFIX = re.compile(r"if|then|else|elif|while|until|do|[{!]|sudo|env|time|nohup|exec|timeout|\w+=.*", re.DOTALL)
_WRAPPER_OPTION = re.compile(r"-.*|[\d.]+[smh]?")
_NO_PROGRAM = frozenset({"for", "case", "esac", "fi", "done", "}", "function"})
_WITH_SUBCOMMANDS = re.compile(r"git|pip3?|uv|npm|yarn|cargo|go|apt|apt-get|conda|docker|kubectl|systemctl")
_SETTING_UP = frozenset({"cd", "export", "set", "source", "."})
_MISSING = re.compile(r"sh: (?:(?:line )?\d+: )?(\S{1,200}): (?:command )?not found")


@dataclass(frozen=True, slots=True)
class Part:
    """One program's call within a command."""

    text: str  # as written, less the text of any here-document
    program: str  # without its folder
    arguments: tuple[str, ...]  # unquoted
    outputs: tuple[str, ...]  # the files that output is redirected to
    body: str  # the here-document that it reads

    @property
    def name(self) -> str:
        """The program with its subcommand or module, as in "git commit" or "python -m pytest"."""
        if self.program.startswith("python") and self.arguments[:1] == ("-m",):
            return " ".join(["python", *self.arguments[:2]])
        if _WITH_SUBCOMMANDS.fullmatch(self.program):
            subcommands = [word for word in self.arguments if re.fullmatch(r"[a-z][a-z-]*", word)]
            return " ".join([self.program, *subcommands[:1]])
        return self.program


@lru_cache(maxsize=2048)
def split_command(command: str) -> tuple[Part, ...]:
    """The parts between pipes, `&&`, `||`, `;` and line ends. Pass the command as written, with its lines."""
    parts = []
    tokens: list[tuple[re.Match[str], str]] = []
    for token, body in _tokens(command + "\n"):
        if token is not None and not token["separator"]:
            tokens.append((token, body))
        elif tokens:
            parts.append(_part(command, tokens))
            tokens = []
    return tuple(part for part in parts if part.program and part.program not in _NO_PROGRAM)


def programs(command: str) -> tuple[str, ...]:
    """The name of each program that the command runs, once each, in order."""
    return tuple(dict.fromkeys(part.name for part in split_command(command)))


def working_parts(command: str) -> list[Part]:
    """The parts that do more than set the shell up for the others."""
    return [part for part in split_command(command) if part.program not in _SETTING_UP]


def missing_programs(result: str) -> list[str]:
    """The programs that a shell says it did not find."""
    return list(dict.fromkeys(_MISSING.findall(result))) if "not found" in result else []


def ran_in_part(command: str, result: str) -> bool:
    """Whether the shell lacked only a later program, as in `make && xxd out`, so that the first did run."""
    missing = missing_programs(result)
    parts = working_parts(command) if missing else []
    return len(parts) > 1 and set(missing).isdisjoint(parts[0].text.split())


def _tokens(text: str) -> Iterator[tuple[re.Match[str] | None, str]]:
    """Each token, with its text if it opens a here-document, and last of all None."""
    position = line_end = resume = 0
    while token := _TOKEN.search(text, position):
        position, body = token.end(), ""
        if token["delimiter"]:
            # The document starts on the next line, or after an earlier document of this line.
            if position > line_end:
                line_end = resume = text.index("\n", position)
            end = re.compile(rf"\n[ \t]*{token['delimiter']}[ \t]*\r?$|\n?\Z", re.MULTILINE).search(text, resume)
            if end:
                body, resume = text[resume + 1 : end.start()], end.end()
        elif line_end < position <= resume:
            position = resume
        if not token["skipped"]:
            yield token, body
    yield None, ""


def _part(command: str, tokens: list[tuple[re.Match[str], str]]) -> Part:
    words: list[str] = []
    outputs = []
    redirect = ""
    for token, _ in tokens:
        if token["word"]:
            word = _QUOTED.sub(lambda match: match[1] or match[2] or "", token["word"])
            if not redirect:
                words.append(word)
            elif ">" in redirect and not redirect.endswith("&") and not word.startswith("/dev/"):
                outputs.append(word)
        redirect = token["redirect"] or ""
    first = next(
        (i for i, word in enumerate(words) if not (_PREFIX.fullmatch(word) or _WRAPPER_OPTION.fullmatch(word))),
        len(words),
    )
    program, *arguments = words[first:] or [""]
    return Part(
        text=command[tokens[0][0].start() : tokens[-1][0].end()],
        program=program.rpartition("/")[2],
        arguments=tuple(arguments),
        outputs=tuple(outputs),
        body="".join(body for _, body in tokens),
    )
