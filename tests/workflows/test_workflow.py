from itertools import permutations

import pytest

from emg_neo4j.slots import fill, slot
from emg_neo4j.workflows import Outline, outline_of, workflow_of, workflow_text


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


@pytest.fixture
def washing(run_of):
    def make(thing, source, target, *before):
        return run_of(
            f"put a clean {thing} on the {target}",
            *before,
            f"go to {source} 1",
            f"take {thing} 2 from {source} 1",
            "go to sink 1",
            f"clean {thing} 2 with sink 1",
            f"go to {target} 1",
            f"put {thing} 2 on {target} 1",
        )

    return make


@pytest.fixture
def cancelling(run_of):
    def make(name, order, city):
        return run_of(
            f"I am {name}. Please cancel order {order}, which was going to the wrong address.",
            call("find_user", name=name, city=city),
            call("reply", text=f"Hello {name}"),
            call("get_order", order_id=order),
            call("cancel_order", order_id=order, reason="ordered by mistake"),
        )

    return make


def outline(*runs):
    return Outline(runs[0].task, outline_of(runs))


def text_for(query, own, *others):
    workflow = workflow_of(outline(own), [outline(run) for run in others])
    return workflow_text(workflow, own.task, query)


def test_an_outline_has_no_search_no_looking_and_no_refused_step(washing):
    detours = ["go to drawer 1", "open drawer 1", "look", ("take mug 1 from drawer 1", "Nothing happens.")]
    assert outline_of([washing("mug", "shelf", "desk", *detours)]) == outline_of([washing("mug", "shelf", "desk")])


def test_an_outline_keeps_what_most_runs_did_in_any_order_of_arrival(run_of):
    runs = [
        run_of("send the report", call("draft"), call("send")),
        run_of("send the report", call("draft"), call("spellcheck"), call("send")),
        run_of("send the report", call("weather"), call("draft"), call("send")),
    ]
    assert {outline_of(order) for order in permutations(runs)} == {("draft()", "send()")}
    assert outline_of([]) == ()


def test_a_workflow_is_worded_for_the_new_task_and_keeps_only_shared_vocabulary(washing):
    runs = washing("mug", "shelf", "desk"), washing("pan", "stove", "table"), washing("fork", "tray", "bench")
    assert text_for("put a clean cup on the counter", *runs) == (
        "go to <place> → take cup from <place> → go to sink → clean cup with sink → go to counter → put cup on counter"
    )
    assert "sink" not in text_for("put a clean cup on the counter", *runs[:2])


def test_tasks_of_one_kind_share_one_workflow(washing):
    runs = washing("mug", "shelf", "desk"), washing("pan", "stove", "table"), washing("fork", "tray", "bench")
    orders = permutations(map(outline, runs))
    assert len({workflow_of(own, others).id for own, *others in orders}) == 1


def test_a_place_that_the_task_names_by_chance_is_no_slot(washing):
    runs = washing("mug", "desk", "desk"), washing("pan", "stove", "table"), washing("fork", "tray", "bench")
    assert text_for("put a clean cup on the counter", *runs).startswith("go to <place> → take cup from <place>")


def test_a_task_with_only_failures_borrows_from_similar_tasks(washing):
    task = "put a clean bowl on the rack"
    others = [outline(washing("mug", "shelf", "desk")), outline(washing("pan", "stove", "table"))]
    assert "put bowl on rack" in workflow_text(workflow_of(Outline(task, ()), others), task, task)
    assert workflow_of(Outline(task, ()), []) is None


def test_a_workflow_is_withheld_from_a_task_that_asks_for_something_else_or_for_more(washing, run_of):
    assert text_for("put a hot cup on the counter", washing("mug", "shelf", "desk")) == ""
    plain = run_of("put a pen on the desk", "take pen 1 from tray 1", "put pen 1 on desk 1")
    assert text_for("put a clean pen on the desk", plain) == ""


def test_no_customer_shows_to_another_even_if_several_tasks_have_that_customer(cancelling):
    runs = [cancelling("Ann Lee", f"#W000000{number}", "boston") for number in range(4)]
    assert text_for("Could you cancel #W7654321?", *runs) == (
        "find_user(<city>, <name>) → get_order(order_id=#W7654321) → "
        "cancel_order(order_id=#W7654321, reason=ordered by mistake)"
    )
    stored = str(workflow_of(outline(runs[0]), [outline(run) for run in runs[1:]]))
    assert not any(value in stored for value in ("Ann", "boston", "#W0"))


def test_a_request_for_something_else_gets_only_the_shared_start(cancelling):
    text = text_for("Where is my parcel?", cancelling("Ann Lee", "#W0000001", "boston"))
    assert text == "find_user(<city>, <name>) → get_order(<order_id>) → …"


def test_searching_and_answering_is_no_workflow_and_shows_no_answer(run_of):
    runs = [run_of(f"Is {river} long?", "search[long rivers]", "finish[yes]") for river in ("Po", "Ob", "Don")]
    assert outline_of(runs[:1]) == ("search[<query>]", "finish[<answer>]")
    assert workflow_of(outline(runs[0]), [outline(run) for run in runs[1:]]) is None


def test_a_coding_outline_has_the_programs_that_did_the_work_on_the_tasks_files(run_of):
    task = "Write /app/sort.c and commit it"
    commands = ["ls -la && cat notes.txt", "cat > /app/sort.c <<EOF\nint secret;\nEOF", "gcc /app/sort.c"]
    run = run_of(task, *(call("bash", command=c) for c in [*commands, "./private.sh; git commit -m 'by Ann'"]))
    steps = [fill(step, task, task) for step in outline_of([run])]
    assert steps == ["write /app/sort.c", "gcc /app/sort.c", "git commit"]


def test_one_branch_of_a_condition_is_not_passed_off_as_the_answer(run_of):
    task = "Weigh the rock. If it is heavy, use the red box. If it is light, use the blue box."
    run = run_of(task, "weigh rock", "move rock to red box")
    assert text_for(task.replace("rock", "coin"), run) == "weigh coin → move coin to <place>"


def test_a_pages_buttons_and_fields_are_named_and_its_people_are_not(run_of):
    def filing(team, *before):
        steps = [*before, "click[Dana Reyes]", f"type[team][{team}]", "click[Confirm]", "click[Sign out]"]
        return run_of(f"Move my manager to the {team} team.", *steps)

    runs = filing("Legal"), filing("Sales", "click[Accept cookies]"), filing("Design")
    assert text_for("Move my manager to the Support team.", *runs) == (
        "click[<object>] → type[team][Support] → click[confirm] → click[sign out]"
    )


def test_a_name_is_not_put_in_a_slot_when_it_plays_another_part():
    source = "Hi, this is Ann Lee. I need a berth. The boat is Blue Otter."
    template = slot("Blue Otter", source, "boat")
    assert fill(template, source, "Hi, this is Bo Diaz. I need a berth.") == "<boat>"
    assert fill(template, source, "Hi, this is Bo Diaz. One night. The boat is Sea Dawn.") == "Sea Dawn"


def test_typed_text_keeps_its_quotes_and_its_field(run_of):
    runs = [run_of(f'Post "{t}".', f'type "{t}" into Message', "tap Send") for t in ("hello", "good day", "bye")]
    assert text_for('Post "see the map".', *runs) == 'type "see the map" into message → tap send'
