"""A conversation: OpenAI chat and Responses, Anthropic, Gemini, LangChain, Pydantic AI and ShareGPT."""

from collections.abc import Iterator
from typing import Any

from emg_neo4j.readers.conversation import chat_turns, run_from_turns
from emg_neo4j.readers.formats.base import CONVERSATION_IDS, Format, Record, stated
from emg_neo4j.readers.messages import is_message
from emg_neo4j.readers.values import decoded, dig, first

_HISTORIES = (
    *("messages", "conversations", "conversation", "traj", "trajectory", "history", "chat_history"),
    *("all_messages", "contents", "values.messages", "channel_values.messages", "state.messages"),
    *("output.messages", "outputs.messages", "input", "prompt"),
)
# A logged request holds the history, and its response the last message.
_REQUESTS = ("request", "body")
_ANSWERS = ("choices.0.message", "candidates.0.content", "output", "completion", "content")
# The fields of a record that can hold its whole conversation.
HOLDERS = {path.partition(".")[0] for path in (*_HISTORIES, *_REQUESTS)}


def history(record: Any) -> list[Any] | None:
    """The messages of a record, a request or a graph's state."""
    if isinstance(record, list):
        return record
    if not isinstance(record, dict):
        return None
    empty = None
    for path in _HISTORIES:
        found = decoded(dig(record, path) if "." in path else record.get(path))
        if isinstance(found, list):
            if any(map(is_message, found)) or (found and path == "messages"):
                return found
            if not found and path not in ("input", "prompt"):
                empty = found
    return empty


def answer(response: Any) -> list[Any]:
    """The messages of a model's response."""
    for found in (response, *(dig(response, path) for path in _ANSWERS)):
        if is_message(found):
            return [found]
        if isinstance(found, list) and found and all(map(is_message, found)):
            return found
    return []


def _messages(record: Any) -> list[Any] | None:
    if isinstance(record, list):
        return record
    request = next((record[name] for name in _REQUESTS if isinstance(record.get(name), dict)), record)
    asked, answered = history(record) or history(request), answer(record.get("response")) or answer(record)
    if asked is None and answered and isinstance(request.get("input"), str):
        asked = [request["input"]]
    if asked is None:
        return history(record)
    return asked if asked[-len(answered) :] == answered else asked + answered


def _read(record: Record) -> dict[str, Any]:
    fields = stated(record, metadata={"gold_answer": dig(record.value, "gt")})
    return run_from_turns(chat_turns(_messages(record.value) or []), fields)


def _pieces(message: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield str(first(message, *CONVERSATION_IDS, "run_id") or ""), message


FORMAT = Format("chat", 'chat "messages"', lambda record: _messages(record) is not None, _read)
LOOSE_MESSAGES = Format("chat", "one chat message a line", is_message, _read, _pieces)
