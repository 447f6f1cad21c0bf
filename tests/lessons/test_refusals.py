import pytest

from emg_neo4j.graph.refusals import is_refusal
from emg_neo4j.graph.runs import Run
from emg_neo4j.lessons import lesson_text
from tests.lessons.worlds import PARTS, call, cautions, check, learn, of_kind, run, say, workshop


def test_a_text_worlds_refusals_are_foreseen_on_new_tasks():
    lessons = learn(map(workshop, range(40)))
    for trajectory in map(workshop, range(100, 130)):
        foreseen = [bool(found and found.kind == "refusal") for found in cautions(trajectory, lessons)]
        assert foreseen == [not step.valid for step in Run.of(trajectory).steps]


def test_a_lesson_says_when_it_applies():
    lessons = {each.topic: each for each in of_kind("refusal", learn(map(workshop, range(40))))}
    assert lessons["grab"].conditions == ("<target> is not named in the last observation",)
    assert lessons["grab"].text == (
        """`grab <target>` works only if <target> is in the last observation. Otherwise: "You can't reach it.\""""
    )
    assert lessons["weld"].conditions == ('the last observation is showing the word "amber"',)
    assert lessons["grab"].universal


def test_more_runs_keep_the_ids_and_their_order_changes_nothing():
    few, many = (learn(map(workshop, range(count))) for count in (10, 40))
    assert {each.id for each in of_kind("refusal", few)} == {each.id for each in of_kind("refusal", many)}
    assert learn(map(workshop, reversed(range(40)))) == many


def test_one_refusal_and_its_recovery_make_a_lesson():
    refused = call("export_report", "Error: you must log in first", report="R-100")
    (lesson,) = learn([run("export", True, refused, call("log_in"), call("export_report", report="R-100"))])
    assert "you must log in first" in lesson.text
    assert "`log_in` first" in lesson.text
    assert lesson.tools == ("export_report", "log_in")
    assert not lesson.universal


def test_three_refusals_are_enough_for_a_caution():
    lessons = learn(
        run(
            f"find order W{number}",
            True,
            call("get_order", "Error: order not found", order=f"W{number}"),
            call("get_order", order=f"#W{number}"),
        )
        for number in (101, 202, 303)
    )
    assert check(lessons, [], "get_order", order="W404").kind == "refusal"
    assert check(lessons, [], "get_order", order="#W404") is None


def test_an_argument_is_compared_with_a_field_of_its_entity():
    def account(number, balance):
        return call("get_account", {"id": f"AC-{number}", "balance": balance}, account=f"AC-{number}")

    def payment(number):
        balance, amount = 40 + 37 * number, (40 + 37 * number) + (9 if number % 2 else -9)
        result = f"Error: {amount} exceeds the balance" if amount > balance else "Paid."
        paying = call("pay", result, account=f"AC-{number}", amount=amount)
        return run(f"pay bill {number}", amount <= balance, account(number, balance), paying)

    lessons = learn(map(payment, range(12)))
    assert check(lessons, [account(99, 5)], "pay", account="AC-99", amount=6).kind == "refusal"
    assert check(lessons, [account(99, 9000)], "pay", account="AC-99", amount=8000) is None


def test_a_passing_fault_teaches_nothing():
    steps = call("fetch", "Error: rate limit reached", page=1), call("fetch", page=1)
    assert of_kind("refusal", learn(run(f"task {number}", True, *steps) for number in range(5))) == []


def test_a_missing_program_is_told_with_its_stand_in():
    def attempt(number):
        missing = call("bash", "bash: python: command not found", command=f"cd app && python job{number}.py")
        return run(f"job {number}", True, missing, call("bash", command=f"cd app && python3 job{number}.py"))

    (lesson,) = learn(map(attempt, range(3)))
    assert lesson.of_machine
    assert "`python3` instead" in lesson.text


def test_slots_are_filled_from_the_new_task():
    def fetch(number):
        part = PARTS[number % 3]
        return run(
            f"bring a {part} for job {number}",
            True,
            say(f"grab {part} 1", "Nothing happens."),
            say("search shelf", f"You find {part} 1."),
            say(f"grab {part} 1"),
        )

    (lesson,) = of_kind("refusal", learn(map(fetch, range(9))))
    assert lesson_text(lesson, "bring a valve").startswith("`grab valve` works only if you have seen valve.")
    assert "`search …` first" in lesson_text(lesson, "bring a valve")
    assert lesson_text(lesson, "bring a valve or a gear") == lesson.text


@pytest.mark.parametrize(
    ("result", "refused"),
    [
        ('# result = "Error: no such loan"', True),
        ("{'error': 'no such loan'}", True),
        ("{'error': None, 'loan': 1}", False),
        ("403 Forbidden", True),
        ("Denied: not your loan", True),
        ("Cannot renew a reserved loan", True),
        ("You need to open the door first.", True),
        ("You are not carrying that.", True),
        ("Failed logins: 3", False),
        ("404 loans were renewed", False),
    ],
)
def test_a_refusal_is_told_by_how_its_result_starts(result, refused):
    assert is_refusal(result) == refused


def test_an_action_may_need_a_thing_that_was_taken_earlier():
    def attempt(number):
        part = PARTS[number % 3]
        steps = say(f"take {part} 1"), say("take rag 1"), say("go to pump 1", "A pump.")
        return run(
            f"job {number}",
            True,
            *steps,
            say("start pump 1", "Done." if part == "valve" else "Nothing happens."),
        )

    (lesson,) = of_kind("refusal", learn(map(attempt, range(18))))
    assert lesson.conditions == ('the run so far is not one with `take` of a "valve"',)


def test_a_program_that_is_missing_from_the_end_of_a_command_and_a_time_limit_are_lessons_on_the_machine():
    def attempt(number):
        dump = call("bash", "built\nbash: line 1: xxd: command not found", command=f"make && xxd out{number}")
        slow = call("bash", "Error: the command timed out after 30 seconds", command=f"./train{number}.sh")
        return run(f"job {number}", True, dump, slow)

    assert sorted(lesson.text for lesson in learn(map(attempt, range(3))) if lesson.of_machine) == [
        "Commands ran into a time limit. Give a long job less to do, or run it in the background.",
        "`xxd` was not installed in some runs.",
    ]


def test_what_was_seen_since_the_last_move_is_within_reach_and_a_closed_door_bars_its_direction():
    def visit(number):
        here, there, shut, free = PARTS[number % 5], PARTS[(number + 1) % 5], *["north", "south"][:: 1 - number % 2 * 2]
        room = f"A {here} lies here. A closed door leads {shut}. A passage leads {free}."
        steps = [say("go east", f"A {there} lies here."), say("go west", room), say("sing", "La la.")]
        tries = [say(f"grab {there}", "You can't see that."), say(f"grab {here}", "Got it.")]
        tries += [say(f"go {shut}", "You can't pass the door."), say(f"go {free}", "A cellar.")]
        return run(f"visit {number}", True, *steps, *tries)

    found = cautions(visit(21), learn(map(visit, range(20))))
    assert [bool(caution) for caution in found[3:]] == [True, False, True, False]
    assert found[5].reason.startswith("`go <target>` works only if <target> is not closed.")


def test_a_games_verb_says_nothing_of_a_program_with_the_same_name():
    games = [run(f"game {n}", True, say(f"find {PARTS[n]} 1", "Nothing happens.")) for n in range(4)]
    lessons = learn([*games, run("job", True, call("bash", "a.py", command="find . -name a.py"))])
    assert cautions(games[0], lessons)[0].kind == "refusal"
    assert check(lessons, [], "bash", command="find src") is None


COLOURS = ["red", "blue", "green", "pink"]


def tower(number):
    """Only a block with nothing on it can be lifted, as each observation says."""
    free, buried, base = (COLOURS[(number + shift) % 4] for shift in range(3))
    scene = f"The {buried} block is under the {free} block. The {free} block is clear. The {base} block is clear."
    steps = [
        say("look", scene),
        say(f"lift {buried} block", "Nothing happens."),
        say(f"lift {free} block", scene),
        say(f"stack {free} block on {buried} block", "Nothing happens."),
        say(f"stack {free} block on {base} block"),
    ]
    return run(f"job {number}: put the {free} block on the {base} block", True, *steps)


def test_a_condition_is_read_from_what_the_observation_says_of_a_thing():
    lessons = learn(map(tower, range(16)))
    (lift,) = (each for each in of_kind("refusal", lessons) if each.topic == "lift")
    assert lift.text.startswith("`lift <target>` works only if <target> is clear.")
    scene = say("look", "The tan block is clear. The grey block is under the tan block.")
    trial = run("put the grey block on the tan block", True, scene, say("lift grey block", "Nothing happens."))
    assert cautions(trial, lessons)[1].kind == "refusal"
    assert cautions(run(trial.task, True, scene, say("lift tan block")), lessons)[1] is None


def test_a_slot_stays_open_when_the_task_names_two_things_of_its_kind():
    for lesson in of_kind("refusal", learn(map(tower, range(16)))):
        assert lesson.fillers
        assert lesson_text(lesson, "put the tan block on the red block") == lesson.text


def test_a_dates_form_is_told_as_a_date():
    def booking(day):
        refused = call("book", "Error: that is no date", day=f"2027/03/1{day}")
        return run(f"book day {day}", True, refused, call("book", day=f"2027-03-1{day}"))

    (lesson,) = of_kind("refusal", learn(map(booking, range(8))))
    assert '`day` is shaped like "YYYY-MM-DD"' in lesson.text


@pytest.mark.parametrize(("labels", "is_shown"), [(["Close banner"] * 3, True), (["Ann", "Kim", "Cyd"], False)])
def test_a_recovery_names_the_button_only_if_tasks_share_it(labels, is_shown):
    blocked = say("search[lamps]", "Error: An overlay blocks the page.")
    runs = [run(f"shop {n}", True, blocked, say(f"click[{b}]"), say("search[lamps]")) for n, b in enumerate(labels)]
    (lesson,) = of_kind("refusal", learn(runs))
    assert "`click" in lesson.text
    assert any(f"[{label.lower()}]" in lesson.text for label in labels) == is_shown
