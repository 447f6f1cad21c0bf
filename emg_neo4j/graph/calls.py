"""A tool call that an agent wrote as text, such as `get_order(id="12")` or `click('a51')`."""

import ast
import json
import re
import warnings

from emg_neo4j.trajectory import ToolCall

_CALL = re.compile(r"[A-Za-z_][\w.]*\(.*\)", re.DOTALL)
_LONGEST = 20_000  # Python's parser needs hundreds of bytes for each character


def written_call(text: str) -> ToolCall | None:
    """The call, if the text is one whose arguments are plain values. Those without a name are arg1, arg2, ..."""
    if len(text) > _LONGEST or not _CALL.fullmatch(text := text.strip()):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            call = ast.parse(text, mode="eval").body
        if not isinstance(call, ast.Call) or "(" in (name := ast.unparse(call.func)):
            return None
        given = {f"arg{number}": value for number, value in enumerate(call.args, 1)}
        given |= {keyword.arg or "arguments": keyword.value for keyword in call.keywords}
        return ToolCall(name=name, arguments={key: _value(value) for key, value in given.items()})
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _value(node: ast.expr) -> object:
    """Models write JSON's true, false and null as often as Python's."""
    return json.loads(node.id if isinstance(node, ast.Name) else json.dumps(ast.literal_eval(node)))
