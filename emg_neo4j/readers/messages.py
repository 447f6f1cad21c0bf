"""Chat messages of every supported shape, reduced to three kinds of turn."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from emg_neo4j.errors import InputError
from emg_neo4j.readers.content import kind_of, part_text, text_of, tool_action
from emg_neo4j.readers.values import decoded, first, objects
from emg_neo4j.text import quoted


class Said(NamedTuple):
    by: str  # "user", "assistant", or "thought" for the assistant's reasoning
    text: str


class Called(NamedTuple):
    action: str | dict[str, Any]
    id: str | None = None

    @property
    def name(self) -> Any:
        return self.action.get("name") if isinstance(self.action, dict) else self.action


class Returned(NamedTuple):
    text: str
    id: str | None = None
    name: str | None = None
    error: bool = False


Turn = Said | Called | Returned

_ROLES = {
    **dict.fromkeys(("user", "human", "request"), "user"),
    **dict.fromkeys(("assistant", "ai", "gpt", "model", "agent", "chatgpt", "bot", "response"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "ipython", "environment", "tool_response"), "tool"),
    **dict.fromkeys(("function_response", "tool_result"), "tool"),
    **dict.fromkeys(("function_call", "tool_call"), "call"),
    **dict.fromkeys(("system", "developer", "remove"), "system"),
}
_CALLS = ("_call", "tool_use")
_RESULTS = ("_call_output", "tool_result", "tool_return", "_call_response", "retry_prompt")
_THOUGHTS = ("thinking", "reasoning", "redacted_thinking")
_UNSPOKEN = ("system_prompt", "item_reference", "mcp_list_tools", "compaction", "step_start")
# Gemini and Bedrock name a part by its one key.
_KEYED = {
    **dict.fromkeys(("functionCall", "function_call", "toolUse"), "tool_call"),
    **dict.fromkeys(("functionResponse", "function_response", "toolResult"), "tool_result"),
    "reasoningContent": "reasoning",
}
_CALL_IDS = ("tool_call_id", "call_id", "tool_use_id", "toolCallId", "toolUseId", "id")
_NAMES = ("name", "tool_name", "function_name", "toolName")
_STOP_MARKER = re.compile(r"###(?:STOP|TRANSFER|OUT-OF-SCOPE)###")


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if "role" in value or ("from" in value and "value" in value) or ("lc" in value and "kwargs" in value):
        return True
    kind = kind_of(value)
    if kind in _ROLES and not value.keys().isdisjoint(("content", "data", "parts")):
        return True
    return kind.endswith((*_CALLS, *_RESULTS, *_THOUGHTS))


def turns_of(messages: Iterable[Any]) -> list[Turn]:
    turns: list[Turn] = []
    for number, message in enumerate(messages, 1):
        try:
            turns += _message(_plain(message))
        except InputError as error:
            raise InputError(f"message {number}: {error}") from None
        except (AttributeError, LookupError, TypeError, RecursionError):
            raise InputError(f"message {number}: its fields are not those of a chat message") from None
    return turns


def called(call: Mapping[str, Any]) -> Called:
    """A tool call, however its name and arguments are spelled."""
    inner = call.get("function") or call.get("custom")
    fields = inner if isinstance(inner, dict) else call
    # A provider's own tools, such as web_search_call, are named by their type.
    name = first(fields, *_NAMES) or (kind_of(call).removesuffix("_call") if "status" in call else None)
    if not name:
        raise InputError("a tool call has no name")
    given = first(fields, "arguments", "args", "input", "parameters", "kwargs", "action", "queries", "code")
    return Called(tool_action(name, given), _call_id(call))


def _call_id(fields: Mapping[str, Any]) -> str | None:
    found = first(fields, *_CALL_IDS)
    return None if found is None else str(found)


def _plain(message: Any) -> Mapping[str, Any]:
    """The message's fields, out of an SDK's object, a (role, text) pair or one of LangChain's envelopes."""
    if not isinstance(message, dict):
        if isinstance(message, str):
            return {"role": "user", "content": message}
        if isinstance(message, list | tuple) and len(message) == 2:
            return {"role": message[0], "content": message[1]}
        message = _dumped(message)
        if not isinstance(message, Mapping):
            raise InputError('expected an object such as {"role": "user", "content": "..."}')
    if "lc" in message and isinstance(message.get("kwargs"), dict) and message.get("id"):
        return {"type": message["id"][-1], **message["kwargs"]}
    if isinstance(message.get("data"), dict) and "content" not in message:
        return {"type": message.get("type"), **message["data"]}
    fields: Mapping[str, Any] = message
    return fields


def _dumped(value: Any) -> Any:
    """An SDK's object, or a list of them, as plain values."""
    if isinstance(value, list | tuple):
        return [_dumped(item) for item in value]
    return value.model_dump() if hasattr(value, "model_dump") else value


def _message(message: Mapping[str, Any]) -> Iterator[Turn]:
    stated = first(message, "role", "from")
    name = str(stated or kind_of(message)).strip().lower().replace("-", "_")
    role = _ROLES.get(name.removesuffix("chunk").removesuffix("message"))
    content = first(message, "content", "parts", "value", "text", "refusal")
    if stated is None and content is None and role == "call":
        role = None  # a Responses item, not a ShareGPT turn
    if not name:
        raise InputError('it has no "role"')
    if role is None:
        if stated is not None or not name.endswith((*_CALLS, *_RESULTS, *_THOUGHTS, *_UNSPOKEN)):
            raise InputError(f"the role {quoted(name, 30)} is none of user, assistant, tool and system")
        yield from _parts("assistant", [message])
    elif role == "call":
        calls = decoded(content)
        yield from map(called, objects(calls if isinstance(calls, list) else [calls], "the tool calls"))
    elif role == "tool":
        if isinstance(content, list) and any(_typed(part)[0].endswith(_RESULTS) for part in content):
            yield from _parts("user", content)
        else:
            yield _returned(message, content)
    elif role == "user":
        yield from list(_parts(role, content)) or [Said("user", "")]
    elif role == "assistant":
        yield from _assistant(message, content)


def _assistant(message: Mapping[str, Any], content: Any) -> Iterator[Turn]:
    if isinstance(reasoning := first(message, "reasoning_content", "reasoning"), str):
        yield Said("thought", reasoning)
    calls = objects(_dumped(decoded(first(message, "tool_calls", "toolCalls"))), "tool_calls")
    calls = calls + objects(message.get("invalid_tool_calls"), "invalid_tool_calls")
    if not calls and isinstance(extra := message.get("additional_kwargs"), dict):
        message = {**message, **extra}
        calls = objects(extra.get("tool_calls"), "tool_calls")
    if not calls and message.get("function_call"):
        calls = objects([message["function_call"]], "function_call")
    listed = list(map(called, calls))
    # LangChain lists a call both in the content and beside it.
    ids = {call.id for call in listed}
    yield from (t for t in _parts("assistant", content) if not (isinstance(t, Called) and t.id in ids))
    yield from listed


def _typed(part: Any) -> tuple[str, Mapping[str, Any]]:
    if not isinstance(part, dict):
        return "text", {"text": str(part)}
    for key, kind in _KEYED.items():
        if isinstance(part.get(key), dict):
            return kind, part[key]
    return "thinking" if part.get("thought") is True else kind_of(part), part


def _parts(role: str, content: Any) -> Iterator[Turn]:
    texts: list[str] = []
    for raw in _dumped(content) if isinstance(content, list | tuple) else [content or ""]:
        kind, part = _typed(raw)
        if kind.endswith((*_CALLS, *_RESULTS, *_THOUGHTS)):
            yield from _said(role, texts)
            yield from _acts(kind, part)
            texts = []
        elif kind == "user_prompt":
            prompt = part.get("content")
            texts += [p for p in prompt if isinstance(p, str)] if isinstance(prompt, list) else [text_of(prompt)]
        elif kind not in _UNSPOKEN:
            text = part_text(part) if kind or "text" not in part else text_of(part["text"])
            texts.append(text if text is not None else f"[{kind}]" if kind else text_of(part))
    yield from _said(role, texts)


def _said(role: str, texts: list[str]) -> Iterator[Said]:
    text = "\n".join(filter(None, texts))
    if role == "user" and "###" in text and _STOP_MARKER.search(text):
        text = _STOP_MARKER.sub("", text).strip()
    if text.strip():
        yield Said(role, text)


def _acts(kind: str, part: Mapping[str, Any]) -> Iterator[Turn]:
    if kind.endswith(_THOUGHTS):
        thought = first(part, "thinking", "reasoning", "text", "content") or part.get("summary") or ""
        yield Said("thought", text_of(thought))
    elif kind.endswith(_CALLS):
        yield called(part)
        if (output := first(part, "output", "outputs", "results", "error")) is not None:
            yield _returned(part, output)
    elif kind == "retry_prompt" and not part.get("tool_name"):
        yield Said("user", text_of(part.get("content")))
    else:
        result = _returned(part, first(part, "content", "output", "result", "response"))
        yield result._replace(error=True) if kind == "retry_prompt" else result


def _returned(fields: Mapping[str, Any], content: Any) -> Returned:
    error = bool(first(fields, "is_error", "isError", "error"))
    error = error or first(fields, "outcome", "status") in ("error", "failed", "denied", "retried")
    if isinstance(content, dict) and content.keys() == {"type", "value"}:
        error, content = error or kind_of(content).startswith("error"), content["value"]
    if "response" in fields and isinstance(content, dict) and content.keys() == {"output"}:
        content = content["output"]  # Gemini's results must be objects
    return Returned(text_of(content), _call_id(fields), first(fields, *_NAMES), error)
