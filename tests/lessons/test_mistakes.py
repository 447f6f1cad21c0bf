import random

import pytest

from emg_neo4j.corrections import correct
from emg_neo4j.lessons import correction_advice
from emg_neo4j.slots import fill
from tests.lessons.worlds import call, cautions, check, identified, learn, library, loan, look_up, of_kind, run, say


def renewing(lessons, **fields):
    record = loan(999, **fields)
    return check(lessons, [look_up(record)], "renew_loan", loan_id=record["loan_id"])


def advice_of(failed, successful):
    failed, successful = identified([failed, successful])
    return correction_advice(correct(failed, successful), failed, successful)


@pytest.mark.parametrize("paired", [True, False])
def test_a_policy_on_two_fields_is_found_without_any_error(paired):
    lessons = learn(library(40, lambda each: each["format"] == "disc" and each["reserved"], paired=paired))
    (lesson,) = of_kind("risk", lessons)
    assert lesson.speculative is not paired
    assert renewing(lessons, format="disc", reserved=True).lesson == lesson.id
    assert renewing(lessons, format="disc", reserved=False) is None
    assert renewing(lessons, format="book", reserved=True) is None


def test_a_policy_on_a_number_gets_a_round_limit():
    (lesson,) = of_kind("risk", learn(library(40, lambda each: each["days_overdue"] > 30)))
    assert lesson.conditions == ("the `days_overdue` of `loan_id` is above 30",)


def test_a_condition_reads_the_entity_acted_on_and_not_the_last_one_seen():
    lessons = learn(library(20, lambda each: each["reserved"]))
    reserved, free = loan(901, reserved=True), loan(902, reserved=False)
    steps = [look_up(reserved), look_up(free)]
    assert check(lessons, steps, "renew_loan", loan_id=reserved["loan_id"]).kind == "risk"
    assert check(lessons, steps, "renew_loan", loan_id=free["loan_id"]) is None


def test_failures_at_random_seldom_give_a_condition():
    def lessons(seed):
        return learn(library(30, lambda each: random.Random(f"{seed}{each['loan_id']}").random() < 0.3))

    assert sum(bool(of_kind("risk", lessons(seed))) for seed in range(20)) <= 1


def test_one_pair_makes_a_lesson_until_successes_contradict_it():
    pair = list(library(1, lambda _: True))
    assert renewing(learn(pair)).kind == "risk"
    renewed = call("renew_loan", loan_id="LN-7000")
    assert of_kind("risk", learn([*pair, run("another", True, look_up(loan(0)), renewed)])) == []


def test_going_ahead_without_a_needed_step_is_a_risk():
    def pair(number):
        verify, wipe = call("send_code", phone=f"555{number}"), call("delete_account", account=f"AC-{number}")
        return [run(f"close {number}", False, wipe), run(f"close {number}", True, verify, wipe)]

    lessons = learn(each for number in range(4) for each in pair(number))
    assert "send_code" in check(lessons, [], "delete_account", account="AC-9").reason
    assert check(lessons, [call("send_code", phone="5559")], "delete_account", account="AC-9") is None


def test_successes_alone_teach_a_habit_but_give_no_caution():
    (lesson,) = learn(library(5, lambda _: False))
    assert lesson.text == "Before `renew_loan`, call `get_loan` for the same `loan_id`."
    assert check([lesson], [], "renew_loan", loan_id="LN-1") is None


def test_advice_names_the_argument_and_where_its_value_was_but_no_value():
    cards = call("list_cards", ["card_4417", "card_9920"])
    failed, successful = (
        run("pay my fine", success, cards, call("pay_fine", card=card))
        for success, card in [(False, "card_4417"), (True, "card_9920")]
    )
    advice = advice_of(failed, successful)
    assert "`pay_fine` with the wrong `card`" in advice.template
    assert "`list_cards`" in advice.template
    assert "card_" not in advice.template
    assert advice.tools == ("pay_fine", "list_cards")
    assert advice.lessons == tuple(lesson.id for lesson in of_kind("argument", learn([failed, successful])))


def test_advice_takes_its_objects_from_the_new_task():
    task = "oil a gear and put it in the crate"
    take, put = say("take gear 1 from rack 2"), say("put gear 1 in crate 1")
    advice = advice_of(run(task, False, take, put), run(task, True, take, say("oil gear 1 with can 1"), put))
    assert "left out `oil valve with <tool>`" in fill(advice.template, task, "oil a valve and put it in the box")


def test_a_wrong_answer_gives_no_advice():
    search = say("search[tallest tree]", "It grows in California.")
    failed, successful = (
        run("which?", False, search, say("finish[oak]")),
        run("which?", True, search, say("finish[fir]")),
    )
    assert advice_of(failed, successful) is None


def test_a_state_that_only_failed_runs_acted_on_is_told_as_speculative_while_the_evidence_is_thin():
    def attempts(number, kind, reserved):
        record = loan(number, format=kind, reserved=reserved, days_overdue=3, pages=100)
        renewed, is_allowed = call("renew_loan", loan_id=record["loan_id"]), (kind, reserved) != ("disc", True)
        yield run(f"renew {number}", is_allowed, look_up(record), renewed)
        yield from [] if is_allowed else [run(f"renew {number}", True, look_up(record))]

    states = [("disc", True)] * 3 + [("disc", False), ("book", True), ("book", False), ("book", True)]
    (lesson,) = of_kind("risk", learn(each for n, state in enumerate(states) for each in attempts(n, *state)))
    assert lesson.speculative
    assert set(lesson.conditions[0].split(" and ")) == {
        'the `format` of `loan_id` is "disc"',
        "the `reserved` of `loan_id` is true",
    }


def test_a_change_that_only_says_ok_still_updates_the_record():
    lessons = learn(library(20, lambda each: each["reserved"]))
    record = loan(901, reserved=True)
    released = call("update_loan", "ok", loan_id=record["loan_id"], reserved=False)
    assert check(lessons, [look_up(record), released], "renew_loan", loan_id=record["loan_id"]) is None


def test_one_verb_in_place_of_another_is_a_risk_under_the_state_that_an_earlier_result_told():
    def attempts(number):
        state, task = ["brittle", "supple"][number % 2], f"make blade {number}"
        start = [say("smelt ore", f"You gain an ingot. It is {state}."), say("hammer ingot")]
        yield run(task, state == "supple", *start, say("quench blade"), say("sell blade"))
        yield from [run(task, True, *start, say("anneal blade"), say("sell blade"))] * (state == "brittle")

    lessons = learn(each for number in range(16) for each in attempts(number))
    (lesson,) = of_kind("risk", lessons)
    assert lesson.text.startswith('Avoid `quench <target>` when the result of `smelt` said "brittle"')
    assert of_kind("omission", lessons) == []


def test_another_verb_with_another_tool_is_told_as_a_mix_up():
    task, take = "finish the gear", say("take gear 1")
    advice = advice_of(
        run(task, False, take, say("quench gear 1 with trough"), say("ship gear 1")),
        run(task, True, take, say("varnish gear 1 with brush"), say("ship gear 1")),
    )
    assert "`quench gear with <tool>` in place of `varnish gear with <tool>`" in fill(advice.template, task, task)


def test_a_wrong_pick_is_put_down_to_the_task_and_not_to_the_search():
    def picking(number, success):
        wanted, other = (f"{number}{name} shelf" for name in "bc")
        found = say(f"search[{wanted}]", f"Search results. [{other}] [{wanted}]")
        opened = say(f"click[{wanted if success else other}]", "A page. [Empty]")
        return run(f"Empty {wanted}", success, found, opened, say("click[Empty]"))

    lessons = learn(picking(number, success) for number in range(20) for success in (True, False))
    found = say("search[shelf]", "Search results. [77c shelf] [77b shelf]")
    right, wrong = (run("Empty 77b shelf", True, found, say(f"click[77{name} shelf]")) for name in "bc")
    assert cautions(right, lessons)[1] is None
    assert cautions(wrong, lessons)[1].kind == "risk"
