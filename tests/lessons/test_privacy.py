import pytest

from tests.lessons.worlds import NAMES, call, learn, library, run, say


def shown(lessons):
    return " ".join(lesson.model_dump_json(exclude={"id", "supporting", "contradicting"}) for lesson in lessons).lower()


@pytest.mark.parametrize("tasks", [1, 5])
@pytest.mark.parametrize(
    ("message", "secret"),
    [
        ("Error: loan LN-7731 is not open", "7731"),
        ("Error: no mail could be sent to ines@example.org today", "ines"),
        ("Error: the loan belongs to Marguerite Duval", "duval"),
        ("Error: Marguerite is not the holder of the loan", "marguerite"),
        ("Error: Will Duval is not the holder of the loan", "will"),
        ("Error: the loan is held by Linh Do", " do"),
        ("Error: the loan of 'marguerite' is not open", "marguerite"),
        ("Error: the loan is held by tomasz and is not open", "tomasz"),
        ("Error: the note lost my umbrella is too long", "umbrella"),
        ("Error: the file /home/duval/loans is locked", "duval"),
        ('{"error": "the loan LN-7731 is not open", "holder": "duval"}', "duval"),
    ],
)
def test_a_quoted_refusal_holds_no_data_however_many_tasks_share_it(message, secret, tasks):
    steps = (
        call("get_profile", {"first_name": "Tomasz", "holder": "Marguerite"}),
        call("close_loan", message, note="lost my umbrella"),
        call("close_loan", note="lost my umbrella", force=True),
    )
    text = shown(learn(run(f"task {number}", True, *steps) for number in range(tasks)))
    assert "`force`" in text
    assert secret not in text


def test_a_word_that_only_one_task_was_told_is_masked():
    steps = call("guess", "Error: wrong value, expected lisbon", word="x"), call("guess", word="y")
    text = shown(learn([run("riddle", True, *steps)]))
    assert "wrong value, expected" in text
    assert "lisbon" not in text


def test_a_name_is_never_a_condition_even_when_it_decides_the_outcome():
    text = shown(learn(library(60, lambda loan: loan["borrower_name"] == "priya")))
    assert not any(name in text for name in NAMES)


def test_a_key_that_is_data_is_never_part_of_a_field_path():
    def attempt(number):
        record = {"id": f"T-{number}", "seats": {NAMES[number]: number % 2 == 0}}
        result = "Error: the table is not free" if number % 2 else "ok"
        booking = call("book", result, table=f"T-{number}", guests={NAMES[number]: 1})
        retry = call("book", table=f"T-{number}", guests={NAMES[number]: 2})
        return run(f"book {number}", True, call("get_table", record, table=f"T-{number}"), booking, retry)

    text = shown(learn(map(attempt, range(6))))
    assert "the table is not free" in text
    assert not any(name in text for name in NAMES)


def test_a_stray_sentence_is_no_kind_of_action():
    assert learn([run("who?", False, *[say("Ines wrote it", "Nothing happens.")] * 4)]) == []


@pytest.mark.parametrize(("state", "secret"), [("owned by Marguerite Duval", "duval"), ("held for order 88213", "882")])
def test_what_an_observation_says_of_a_thing_holds_no_name_or_number(state, secret):
    def shipment(number):
        scene = say("look", f"The gear is {state}. The bolt is here.")
        return run(f"job {number}", True, scene, say("ship bolt", "Nothing happens."), say("ship gear"))

    text = shown(learn(map(shipment, range(8))))
    assert "works only if" in text
    assert secret not in text


@pytest.mark.parametrize("label", ["Hana Petrov", "Petrov divorce", "Add Hana Petrov"])
def test_a_name_on_a_label_stays_private_however_many_tasks_picked_it(label):
    refused = say("approve[claim]", "Error: choose a claimant first.")
    runs = [run(f"claim {n}", True, refused, say(f"select[{label}]"), say("approve[claim]")) for n in range(6)]
    lessons = learn(runs)
    assert lessons
    assert "petrov" not in str(lessons).lower()
