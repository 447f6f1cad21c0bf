import pytest

from emg_neo4j.guidance.selection.needs import Needs, domain_of
from emg_neo4j.guidance.selection.tailoring import tailored
from emg_neo4j.lessons import Lesson, asks_for, only_looks

NO_NEEDS = Needs("", [], [])


def solved(text, *topics):
    return {"text": text, "topics": topics, "exemplar": "run", "workflows": []}


def workflow(*steps):
    return {"id": "w", "steps": steps, "tools": ()}


@pytest.mark.parametrize(
    ("task", "topic", "asks"),
    [
        ("Please cancel it", "cancel_loan", True),
        ("change my address", "update_member_address", True),
        ("change my card", "update_member_address", False),
        ("get me a refund", "get_loan", False),
    ],
)
def test_a_task_asks_for_an_action_by_its_words(task, topic, asks):
    assert asks_for(task, topic) == asks


def test_a_task_with_the_same_procedure_outweighs_one_with_the_same_objects():
    related = [
        (solved("oil some gear and put it in crate", "take", "oil", "put"), 0.9),
        (solved("weld some bolt and put it in bin", "take", "weld", "put"), 0.8),
    ]
    needs = Needs("weld some gear and put it in crate", related, ["oil", "weld", "take", "put"])
    assert needs.topics.keys() == {"take", "weld", "put"}
    assert [voice.fits for voice in needs.voices] == [True, False]


def test_a_workflow_gets_the_means_that_all_successes_used_and_the_count_that_the_task_gives():
    steps = workflow("take <object@2> from <place>", "go to <place>", "oil <object@2> with <object>")
    lessons = {"oil": [Lesson(id="a", kind="habit", topic="oil", text="", means="can")]}
    assert tailored(steps, "oil a gear", "oil two bolts", lessons, NO_NEEDS) == (
        "take bolts from <place> → go to can → oil bolts with can, then the same for the other bolts"
    )


def test_look_ups_alone_are_shown_as_a_start_without_the_calculator():
    steps = workflow("get_member()", "calculate()", "get_loan()")
    assert tailored(steps, "a loan", "my loan", {}, NO_NEEDS) == "get_member() → get_loan() → …"


def test_a_missing_full_stop_changes_nothing():
    steps = workflow("take <object@2> from <place>", "put <object@2> on <place@4>")
    assert tailored(steps, "put a gear in crate.", "put a bolt on the rack", {}, NO_NEEDS).endswith("put bolt on rack")


def test_a_word_does_not_ask_for_another_domains_tool():
    parcels = Lesson(id="a", kind="habit", topic="return_parcel", text="", company=("get_parcel", "get_user"))
    related = [(solved("move my trip to Monday", "get_user", "get_trip", "update_trip"), 0.7)]
    domain = domain_of([task for task, _ in related], {"return_parcel": [parcels]})
    assert Needs("change my return trip", related, domain).ends == {"update_trip"}


@pytest.mark.parametrize(("score", "text"), [(0.55, "get_loan() → …"), (0.85, "get_loan() → renew_loan()")])
def test_a_change_that_the_task_does_not_name_is_a_step_only_if_a_close_task_made_it(score, text):
    needs = Needs("about my book", [(solved("I need it longer", "get_loan", "renew_loan"), score)], {})
    steps = workflow("get_member()", "get_loan()", "renew_loan()")
    assert tailored(steps, "I need it longer", "about my book", {}, needs) == f"get_member() → {text}"


def test_steps_do_not_carry_over_from_a_long_task_that_only_sounds_alike():
    opening = "Welcome to the game, where your job for today is as follows, step by step: "
    query = opening + "fetch the brass key, unlock the oak chest, and eat the plum."
    texts = [query.replace("plum", "fig"), opening + "walk north, shut a gate.", opening + "drop a hat, climb a tree."]
    tasks = [solved(text) | {"workflows": [{"tools": [str(n)], "steps": []}]} for n, text in enumerate(texts)]
    needs = Needs(query, [(task, 0.8) for task in tasks], {})
    assert [needs.goes_like(task) for task in tasks] == [True, False, False]


def test_a_change_that_every_success_made_stays_though_the_closest_tasks_failed_without_it():
    steps = workflow("pause_job()", "move_job()", "resume_job()")
    failed = solved("move job 1", "pause_job", "move_job") | {"exemplar": None}
    related = [(failed, 0.99), *((solved(f"move job {n}", *failed["topics"], "resume_job"), 0.7) for n in (2, 3))]
    needs = Needs("move job 4", related, ["pause_job", "move_job", "resume_job"])
    assert tailored(steps, "move job 2", "move job 4", {}, needs) == "pause_job() → move_job() → resume_job()"


def test_a_task_that_wants_only_a_step_of_others_is_not_told_to_go_on_to_their_end():
    related = [(solved(f"get rid of disk {n}", "detach_disk", "delete_disk"), 0.8) for n in (1, 2)]
    needs = Needs("detach disk 3", related, ["detach_disk", "delete_disk"])
    text = tailored(workflow("detach_disk()", "delete_disk()"), "get rid of disk 1", "detach disk 3", {}, needs)
    assert text == "detach_disk() → delete_disk() (if needed)"


def test_a_name_in_a_task_is_no_quality_that_it_asks_for():
    other = solved("Move Ann Lee to Sales", "click") | {"workflows": [workflow("click[<object@2-3>]")]}
    assert Needs("Move Bo Diaz to Legal", [(other, 0.8)], ["click"]).voices[0].fits


def test_checking_out_is_a_change_and_checking_a_status_is_not():
    assert [only_looks(tool) for tool in ("check_out", "check_in_guest", "check_invoice")] == [False, False, True]
