"""Guidance for a task, or for a conversation so far."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.graph.actions import fold
from emg_neo4j.graph.runs import Run
from emg_neo4j.guidance import tickets
from emg_neo4j.guidance.prompt import within
from emg_neo4j.guidance.selection import Inquiry, items_for, way_for
from emg_neo4j.guidance.shelf import Shelf
from emg_neo4j.guidance.values import Guidance, Item, Match
from emg_neo4j.readers import user_turns
from emg_neo4j.redaction import Redactor
from emg_neo4j.similarity import index
from emg_neo4j.similarity.conversation import is_vague
from emg_neo4j.similarity.embedding import Embedding, Vectors
from emg_neo4j.similarity.template import without_template
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import State
from emg_neo4j.strategies.weights import NEIGHBOURS
from emg_neo4j.suggestions import EXAMPLES
from emg_neo4j.trajectory import REPLY

# A task's text, or chat messages in any shape that the readers know.
Query = str | Sequence[Any]

_CACHED_QUERIES = 1024
_LONGEST_QUERY = 20_000  # characters; the rest is not read
_FARTHER = 40  # tasks that are asked for a workflow, when the nearest have none that fits


@dataclass(frozen=True)
class Recaller:
    shelf: Shelf
    embedding: Embedding
    redactor: Redactor

    def recall(self, query: Query, max_tokens: int, strategies: int, tools: Iterable[Any] | None) -> Guidance:
        if max_tokens < 0 or strategies < 0:
            raise InputError("max_tokens and strategies cannot be negative.")
        inquiry = self.inquiry(query, tools)
        way = way_for(inquiry)
        if not way and sum(score >= index.SIMILAR for _, score in inquiry.related) == NEIGHBOURS:
            inquiry = replace(inquiry, farther=self._related(inquiry.query, _FARTHER)[1])
            way = way_for(inquiry)
        return self.guidance(inquiry.related, items_for(inquiry, way, strategies), max_tokens)

    def inquiry(self, query: Query, tools: Iterable[Any] | None = None) -> Inquiry:
        text = self._text(query)
        vague = is_vague(text) and (bool(text.strip()) or not isinstance(query, str))
        state, found = self._related(text, NEIGHBOURS)
        related = [] if vague else found
        if related and max(score for _, score in related) < index.SIMILAR:
            # Where tasks are all far apart, as questions are, a new one of their kind is no closer than this.
            vague = not isinstance(query, str)
            related = [] if vague else [(task, score) for task, score in related if not task["linked"]]
        in_harness = without_template(text, state.template) != text
        names = None if tools is None else frozenset({REPLY, *map(_tool_name, tools)})
        return Inquiry(
            self.shelf.catalogue,
            self.shelf.weights,
            related,
            text,
            names,
            vague,
            in_harness,
            nearby=[task for task, _ in found],
        )

    def guidance(self, related: Iterable[tuple[Row, float]], items: Iterable[Item], max_tokens: int) -> Guidance:
        text, served = within(items, max_tokens)
        matches = [index.Near(task["id"], score) for task, score in related]
        return Guidance(
            id=tickets.issue(self.shelf.space.scope, [item.id for item in served], matches),
            text=text,
            items=served,
            similar=tuple(Match(task=task, score=score) for task, score in matches),
        )

    def examples(self, query: str) -> list[tuple[Run, float]]:
        """Runs of the most similar tasks, with their scores, for an episode to follow."""
        state, related = self._related(self._text(query), EXAMPLES)
        scores = {run: score for task, score in related for run in task["examples"] or ()}
        return [(run, scores[run.id]) for run in self.shelf.runs.get(list(scores)[:EXAMPLES], state)]

    def _text(self, query: Query) -> str:
        text = query if isinstance(query, str) else " ".join(user_turns(query))
        return self.redactor.text(text[:_LONGEST_QUERY].encode(errors="replace").decode())

    def _related(self, text: str, count: int) -> tuple[State, list[tuple[Row, float]]]:
        """Search what is in memory, and search again in the rare case that the store has moved on."""
        shelf, asked = self.shelf, time.perf_counter()
        seen = shelf.state if shelf.state and self.embedding.wrote(shelf.state) else shelf.refresh()
        matches = self._search(text, seen, count)
        state, tasks = shelf.tasks([task for task, _ in matches], asked)
        if (state.epoch, state.vectors) != (seen.epoch, seen.vectors):
            matches = self._search(text, state, count)
            state, tasks = shelf.tasks([task for task, _ in matches], asked)
        return state, [(tasks[task], score) for task, score in matches if task in tasks]

    @cached_property
    def _vector_of(self) -> Callable[[str], Vectors]:
        """Agents ask about one task several times: for guidance, for examples, and at each retry."""
        shelf, embedding = self.shelf, self.embedding

        @lru_cache(_CACHED_QUERIES)
        def vector_of(text: str) -> Vectors:
            with shelf.refreshing():
                vector: Vectors = embedding.of([text])[0]
            return vector

        return vector_of

    def _search(self, text: str, state: State, count: int) -> list[index.Near]:
        if not (state.probe and text.strip()):
            return []
        self.embedding.check(state)
        own = without_template(text, state.template)
        vector = self.shelf.index.vector_of(state, own)
        return self.shelf.index.search(state, self._vector_of(own) if vector is None else vector, own, count)


def _tool_name(tool: Any) -> str:
    """The name of a tool, given as itself, as a schema for OpenAI or Anthropic, or as a framework's object."""
    if isinstance(tool, Mapping):
        tool = tool.get("function", tool).get("name")
    name = tool if isinstance(tool, str) else getattr(tool, "name", None) or getattr(tool, "__name__", None)
    if not isinstance(name, str):
        raise InputError("tools must be a list of names, or of tools that have a name.")
    return fold(name)
