"""What messages carry: text in parts, and the arguments of calls."""

import json
from collections.abc import Mapping
from typing import Any

from emg_neo4j.readers.values import decoded, first


def tool_action(name: Any, arguments: Any) -> dict[str, Any]:
    """Arguments that are no object, broken JSON included, are what the agent wrote: they stay, as `input`."""
    printed = isinstance(arguments, str) and arguments.startswith("{'")
    arguments = decoded(arguments)
    if printed and isinstance(arguments, dict):
        # Code that prints a call, where a model would write JSON, may have printed each value too.
        arguments = {key: _unprinted(value) for key, value in arguments.items()}
    if not isinstance(arguments, dict):
        arguments = {} if arguments in (None, "") else {"input": arguments}
    return {"name": name, "arguments": arguments}


def _unprinted(value: Any) -> Any:
    return found if repr(found := decoded(value)) == value else value


def text_of(content: Any) -> str:
    """Content as text: parts are joined, media are named, and data is written as JSON."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and content:
        texts = [part_text(part) if isinstance(part, dict) else None for part in content]
        if None not in texts:
            return "\n".join(filter(None, texts))
    return json.dumps(content, ensure_ascii=False, default=str)


def part_text(part: Mapping[str, Any]) -> str | None:
    kind = kind_of(part)
    if kind.endswith("text") or kind == "refusal" or part.keys() == {"text"}:
        text = first(part, "text", "content", "refusal", "value") or ""
        return text_of(text.get("value", text) if isinstance(text, dict) else text)
    if part.keys() == {"json"}:
        return text_of(part["json"])
    if kind.startswith(("image", "input_", "document")) and part.keys().isdisjoint(("name", "path", "id")):
        return f"[{kind.removeprefix('input_').removesuffix('_url')}]"
    return None


def kind_of(part: Mapping[str, Any]) -> str:
    return str(first(part, "part_kind", "type", "kind") or "").replace("-", "_").lower()
