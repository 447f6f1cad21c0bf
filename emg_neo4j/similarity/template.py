"""Leaving out the text that a harness wraps round every task, which would make all tasks look alike."""

from collections import Counter
from collections.abc import Collection, Sequence

from emg_neo4j.text import digest

SAMPLE = 256  # long tasks that the template is drawn from

_SHORTEST_TEMPLATE = 300  # characters
_LEAST_SHARE = 0.2


def is_long(text: str) -> bool:
    """Whether a task could hold a template."""
    return len(text) > _SHORTEST_TEMPLATE and "\n" in text


def template_of(texts: Sequence[str]) -> tuple[str, ...]:
    """Hashes of the lines that many of these tasks share."""
    distinct = set(texts)
    counts = Counter(line for text in distinct for line in set(_lines(text)))
    least = max(2 if len(distinct) == 2 else 3, _LEAST_SHARE * len(distinct))
    return tuple(sorted(digest(line) for line, count in counts.items() if count >= least))


def without_template(text: str, template: Collection[str]) -> str:
    if not (template and is_long(text)):
        return text
    lines = _lines(text)
    shared = set(template)
    own = [line for line in lines if digest(line) not in shared]
    # A few shared lines are more likely what the tasks have in common than a wrapper.
    wrapped = own and sum(map(len, lines)) - sum(map(len, own)) >= _SHORTEST_TEMPLATE
    return " ".join(own) if wrapped else text


def _lines(text: str) -> list[str]:
    """Lines, with a label such as "Please solve this issue:" apart from what follows it."""
    return [line for raw in text.replace(": ", ":\n").splitlines() if (line := raw.strip())]
