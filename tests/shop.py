"""A small shop, with a policy that no tool enforces: an order that has shipped is returned, not cancelled."""

import json

from emg_neo4j import Trajectory

THINGS = ["kettle", "lamp", "backpack", "keyboard", "blanket", "toaster", "tent", "camera", "jacket", "mirror"]
NAMES = ["ana_ruiz", "bo_chen", "cy_okafor", "di_novak", "ed_haddad", "fay_singh", "gus_berg"]


def call(name, result, **arguments):
    text = result if isinstance(result, str) else json.dumps(result)
    return {"action": {"name": name, "arguments": arguments}, "result": text}


def order_id(number):
    return f"#W{7000 + number}"


def task_text(number):
    name, thing = NAMES[number % len(NAMES)], THINGS[number % len(THINGS)]
    return f"I am {name}_{number}. I no longer want the {thing} in order {order_id(number)}; get my money back."


def lookups(number, status):
    user, order = f"{NAMES[number % len(NAMES)]}_{number}", order_id(number)
    return [
        call("get_user", {"user_id": user, "orders": [order]}, user_id=user),
        call("get_order", {"order_id": order, "status": status, "total": 20 + number}, order_id=order),
    ]


def run(number, tool, success, status="shipped", **fields):
    """A run of task `number` that looks the order up, and ends with `tool`."""
    order = order_id(number)
    done = {"cancel_order": "cancelled", "return_order": "returned"}[tool]
    steps = [*lookups(number, status), call(tool, {"order_id": order, "status": done}, order_id=order)]
    fields = {"task_id": f"task-{number}", "task": task_text(number), "steps": steps, "success": success} | fields
    return Trajectory.model_validate(fields)


def history(tasks=12, start=0, **fields):
    """Two of three orders have shipped, and have a failed run that cancels beside a successful one that returns."""
    runs = []
    for number in range(start, start + tasks):
        if number % 3:
            runs += [run(number, "cancel_order", False, **fields), run(number, "return_order", True, **fields)]
        else:
            runs.append(run(number, "cancel_order", True, status="pending", **fields))
    return runs
