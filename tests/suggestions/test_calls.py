"""Suggested tool calls take their tool from the examples, and their values from the live run."""

import json

import pytest

from emg_neo4j.suggestions import Navigator
from emg_neo4j.trajectory import ToolCall
from tests.suggestions.steps import push


@pytest.fixture
def refunds(run_of):
    def make(name, user, order):
        return run_of(
            f"My address is {name}@example.com and I want a refund.",
            (ToolCall(name="find_user", arguments={"email": f"{name}@example.com"}), user),
            (ToolCall(name="get_user", arguments={"user_id": user}), json.dumps({"orders": [order]})),
            ToolCall(name="refund", arguments={"order_id": order, "method": "store credit", "note": f"for {name}"}),
        )

    return [(make(name, f"{name}_10{n}", f"#W00{n}"), 0.9) for n, name in enumerate(["ann", "bob", "cy"])]


def test_a_tool_calls_arguments_come_from_this_run(refunds):
    navigator, taken = Navigator("Refund please! Write to raj@mail.org", None, refunds), []
    for result in ["raj_777", json.dumps({"orders": ["#W999"]}), "Done."]:
        taken.append(navigator.suggest()[0].action)
        push(navigator, taken[-1], result)
    assert list(map(str, taken)) == [
        'find_user(email="raj@mail.org")',
        'get_user(user_id="raj_777")',
        'refund(method="store credit", note="<note>", order_id="#W999")',
    ]


def test_an_argument_is_a_placeholder_until_the_user_gives_it(refunds):
    navigator = Navigator("I want a refund.", None, refunds)
    assert navigator.suggest()[0].action.arguments == {"email": "<email>"}
    navigator.observe("Sure, it is raj@mail.org.")
    assert navigator.suggest()[0].action.arguments == {"email": "raj@mail.org"}


def test_tool_calls_are_ranked_as_candidates(refunds):
    calls = [ToolCall(name="find_user", arguments={"email": f"{name}@mail.org"}) for name in ("eve", "raj")]
    navigator = Navigator("Refund please! Write to raj@mail.org", None, refunds)
    assert navigator.suggest([ToolCall(name="refund"), *calls])[0].action is calls[1]


def test_of_several_records_the_one_that_the_task_names_supplies_the_argument(run_of):
    def fees(*kinds):
        return json.dumps([{"fee_id": f"F-{len(kind)}00", "kind": kind} for kind in kinds])

    listing, waiving = ToolCall(name="list_fees"), ToolCall(name="waive", arguments={"fee_id": "F-400"})
    example = run_of("Waive the wire fee.", (listing, fees("wire", "overdraft")), waiving)
    navigator = Navigator("Waive the overdraft fee.", None, [(example, 0.9)])
    push(navigator, listing, fees("wire", "overdraft"))
    assert navigator.suggest()[0].action.arguments == {"fee_id": "F-900"}


@pytest.mark.parametrize(("controlled", "tool"), [(True, "review"), (False, "refill")])
def test_the_next_tool_goes_by_the_flags_of_the_last_result(run_of, controlled, tool):
    def look_up(flag):
        return ToolCall(name="get_drug"), json.dumps({"controlled": flag})

    flags = [True, False, False]
    examples = [(run_of("refill", look_up(flag), ToolCall(name="review" if flag else "refill")), 0.9) for flag in flags]
    navigator = Navigator("refill", None, examples)
    push(navigator, *look_up(controlled))
    assert navigator.suggest()[0].action.name == tool


def upgrade(run_of, host, machine, plan, wording="Put {host} on the {plan} plan."):
    return run_of(
        wording.format(host=host, plan=plan),
        (ToolCall(name="find_host", arguments={"name": host}), json.dumps({"machine": machine})),
        ToolCall(name="switch_plan", arguments={"machine": machine, "plan": plan}),
        ToolCall.reply(f"{host} is switched."),
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("m-0a1b2c3d", "m-ff9e8d77"),
        ("3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b", "00112233-aabb-4ccd-9eef-001122334455"),
        ("vm_NffrFeU9V2Hib", "vm_7Hq2LLkzPw0aX"),
        ("VM-998", "VM-10002"),
    ],
)
def test_ids_carry_over_wherever_their_digits_fall(run_of, old, new):
    navigator = Navigator("Put oak-db-7 on the small plan.", None, [(upgrade(run_of, "elm-web-12", old, "large"), 0.9)])
    first = navigator.suggest()[0].action
    push(navigator, first, json.dumps({"machine": new}))
    assert first.arguments == {"name": "oak-db-7"}
    assert navigator.suggest()[0].action.arguments == {"machine": new, "plan": "small"}


def test_a_choice_that_the_task_names_in_other_words_beats_the_nearest_examples(run_of):
    plans = {"large": 0.9, "small": 0.5}
    examples = [(upgrade(run_of, f"elm-{n}", "m-1234", plan), plans[plan]) for n in range(3) for plan in plans]
    navigator = Navigator("Small is enough for oak-7", None, examples)
    push(navigator, ToolCall(name="find_host", arguments={"name": "oak-7"}), '{"machine": "m-9876"}')
    assert navigator.suggest()[0].action.arguments["plan"] == "small"


def test_once_the_work_is_done_only_a_reply_is_suggested_until_the_user_goes_on(run_of):
    navigator = Navigator("Put oak-7 on the small plan.", None, [(upgrade(run_of, "elm-1", "m-1234", "large"), 0.9)])
    for result in ['{"machine": "m-9876"}', "Done."]:
        push(navigator, navigator.suggest()[0].action, result)
    again, reply = ToolCall(name="switch_plan", arguments={"plan": "large"}), ToolCall.reply("All set.")
    assert [each.action for each in navigator.suggest()] == [ToolCall.reply("<text>")]
    assert [each.action for each in navigator.suggest([again, reply])] == [reply]
    push(navigator, reply, "Thanks. Now the same for ash-3.")
    assert not any(each.action.is_reply for each in navigator.suggest())
    assert navigator.suggest()


def call(name, /, **arguments):
    return ToolCall(name=name, arguments=arguments)


def test_names_titles_and_amounts_are_found_in_a_task_of_other_words(run_of):
    example = run_of('Bill Ann Lee $90 for "Spring logo".', call("bill", who="Ann Lee", amount=90, title="Spring logo"))
    navigator = Navigator('For "The big map", charge Bo Diaz\'s account $1,224.50', None, [(example, 0.9)])
    assert navigator.suggest()[0].action.arguments == {"who": "Bo Diaz", "amount": 1224.5, "title": "The big map"}


def bills(*locks):
    titles = ["map", "logo"]
    return json.dumps([{"id": f"B-10{n}", "title": titles[n], "locked": lock} for n, lock in enumerate(locks)])


@pytest.mark.parametrize(("locks", "tool"), [((False, True), "unlock"), ((True, False), "void")])
def test_the_next_call_goes_by_the_listed_record_that_the_task_names(run_of, locks, tool):
    examples = [
        (run_of("void the map", (call("list"), bills(lock, not lock)), *map(on, tools, ["B-100"] * 2)), 0.9)
        for lock, tools in [(True, ["unlock", "void"]), (False, ["void"])]
    ]
    navigator = Navigator("void the logo", None, examples)
    push(navigator, call("list"), bills(*locks))
    candidates = [on(name, bill) for name in ("unlock", "void") for bill in ("B-100", "B-101")]
    found = navigator.suggest(candidates)
    assert found[0].action == on(tool, "B-101")
    assert [each.action.arguments["id"] for each in found[:2]] == ["B-101", "B-101"]


def on(tool, bill):
    return call(tool, id=bill)


def test_after_a_refusal_it_does_what_examples_did_after_the_same(run_of):
    refused = (call("leave"), "Error: fees are owed")
    examples = [(run_of("leave", call("find"), call("leave")), 0.9)] * 5
    examples.append((run_of("leave", call("find"), refused, call("pay"), call("leave")), 0.9))
    navigator = Navigator("leave", None, examples)
    push(navigator, call("find"), "Done.")
    assert navigator.suggest()[0].action == call("leave")
    push(navigator, *refused)
    assert navigator.suggest()[0].action == call("pay")


def test_a_change_that_examples_always_asked_about_waits_for_a_reply(run_of):
    asking = (ToolCall.reply("Shall I?"), "Yes.")
    examples = [(run_of(f"pay bill {n}", call("find"), asking, call("pay")), 0.9) for n in range(3)]
    navigator = Navigator("pay bill 9", None, examples)
    push(navigator, call("find"), "Done.")
    assert navigator.suggest()[0].action.is_reply
    push(navigator, *asking)
    assert navigator.suggest()[0].action == call("pay")


@pytest.mark.parametrize(
    ("task", "amount", "who"),
    [
        ("Send $30 to Sean O'Brien for Summer Camp.", 30, "Sean O'Brien"),
        ("Send $30 to José García at Union Bank.", 30, "José García"),
        ("Send €12,50 to Trader Joe's.", "<amount>", "Trader Joe's"),
        ("Send $2 million to Mary Ann Smith.", "<amount>", "Mary Ann Smith"),
    ],
)
def test_a_value_is_taken_whole_or_not_at_all(run_of, task, amount, who):
    example = run_of("Send $27 to Bob Ray.", call("send", amount=27, to="Bob Ray"))
    assert Navigator(task, None, [(example, 0.9)]).suggest()[0].action.arguments == {"amount": amount, "to": who}


def test_an_id_of_another_kind_does_not_stand_in_for_a_missing_one(run_of):
    steps = (call("member"), '{"id": "M-111"}'), (call("list"), '[{"id": "BK-20001"}]'), call("cancel", id="BK-20001")
    navigator = Navigator("cancel", None, [(run_of("cancel", *steps), 0.9)])
    push(navigator, call("member"), '{"id": "M-555"}')
    push(navigator, call("list"), "[]")
    assert navigator.suggest()[0].action.arguments == {"id": "<id>"}


def test_calls_written_as_text_are_ranked_and_the_line_that_the_task_names_is_chosen(run_of):
    example = run_of("book a Friday slot", ("slots()", "SL-101 Friday\nSL-102 Monday"), 'book(slot="SL-101")')
    navigator = Navigator("book a Tuesday slot", None, [(example, 0.9)])
    push(navigator, "slots()", "SL-777 Friday\nSL-888 Tuesday")
    assert (
        navigator.suggest(["slots()", 'book(slot="SL-777")', 'book(slot="SL-888")'])[0].action == 'book(slot="SL-888")'
    )


def test_nothing_is_done_again_after_the_last_reply(run_of):
    navigator = Navigator("pay", None, [(run_of("pay", call("find"), call("pay"), ToolCall.reply("Paid.")), 0.9)])
    for action in (call("find"), call("pay"), ToolCall.reply("Paid.")):
        push(navigator, action, "")
    assert navigator.suggest() == []
