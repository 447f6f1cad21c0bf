import pytest

from emg_neo4j import Profile, Step, ToolCall
from emg_neo4j.graph.profile import DEFAULT_PROFILE
from emg_neo4j.graph.refusals import is_refusal
from emg_neo4j.graph.runs import normalize_step


def call(name, /, **arguments):
    return ToolCall(name=name, arguments=arguments)


def is_valid(action, result, profile=DEFAULT_PROFILE, **fields):
    return normalize_step(Step(action=action, result=result, **fields), None, profile).valid


@pytest.mark.parametrize(
    "result",
    [
        "Nothing happens.",
        "Error: order not found",
        "ValueError: no such seat",
        "sqlite3.OperationalError: no such table: users",
        "(psycopg2.ProgrammingError) relation is missing",
        "SQL Error: no such column: nme",
        "SQL Error: 1064 near FORM",
        "HTTP Error 404: Not Found",
        "ERROR 1146 (42S02): Table 'shop.user' doesn't exist",
        "1054 (42S22): Unknown column 'nme'",
        'near "FORM": syntax error',
        "[ERROR] The element is hidden",
        "Execution failed. Traceback:",
        "Failed to book the seat",
        "Invalid order id",
        "User #12 not found.",
        '{"error": "no such user"}',
        '{"errors": [{"message": "no such user"}]}',
        '{"status_code": 422}',
        "{'success': False}",
        '{"data": null, "message": "No \\"seats\\"", "success": false}',
        "You can't see any such thing.",
        "You aren't holding the key.",
        "I only understood you as far as wanting to go.",
        'I don\'t know the word "lamp".',
        "That's fixed in place.",
        "The action is not recognized. Please check valid actions.",
        "The door is not open.",
        "zsh: command not found: xxd",
    ],
)
def test_a_refusal_is_known_by_its_start(result):
    assert is_refusal(result)


@pytest.mark.parametrize(
    "result",
    [
        "",
        "0 errors found",
        "Errors are logged to a file.",
        "Error-correcting codes add redundancy.",
        "Terror: a film of 1928",
        "Mean squared error: 0.02",
        "Standard error: 3",
        "Last error: disk full",
        "Sync error: none",
        "Invalid rows: 3",
        "The fridge 1 is closed.",
        "The store is not open.",
        "The wreck of the ship was not found.",
        '{"error": null, "id": 3}',
        '{"error": 0, "id": 3}',
        "{'error': '', 'id': 3}",
        '{"errors": [], "id": 3}',
        '{"status": 200}',
        '{"job": 3, "error": "out of memory"}',
        '{"status": "failed", "job": 3}',
    ],
)
def test_an_ordinary_result_is_no_refusal(result):
    assert not is_refusal(result)


@pytest.mark.parametrize(
    ("action", "result"),
    [
        ("open vault", "The vault is locked."),
        ("take egg from fridge", "The fridge is closed."),
        ("go north", "The gate is closed."),
        ("go to moon", "There is no such place."),
        ("get anvil", "It\N{RIGHT SINGLE QUOTATION MARK}s too heavy."),
        ("forge sword", "The forge is cold. Light it first."),
        ("craft plank", "You need an axe for that."),
        ("tie knot", "The rope is not long enough."),
        ("open crate", "It won't budge."),
        (call("book_room", day=3), "Dr. Lee has no free slot on that day."),
        (call("cancel_loan", id=3), "A loan that was paid out cannot be cancelled."),
        (call("set_status", id=3), "Only the owner may do this."),
        (call("ship", id=3), "The order has not been confirmed."),
        (call("add_to_list", id=3), "The list is full."),
        (call("pay", id=3), '{"id": 3, "status": "declined"}'),
        (call("enrol", id=3), '{"enrolled": false, "reason": "the term is over"}'),
    ],
)
def test_an_obstacle_refuses_an_attempt_to_change_something(action, result):
    assert not is_valid(action, result)


@pytest.mark.parametrize(
    ("action", "result"),
    [
        ("examine vault", "The vault is locked."),
        ("guess 12", "That is not my number."),
        (call("bank_get_card", id=3), "The card has expired."),
        (call("job_status", id=3), '{"id": 3, "status": "failed"}'),
        (call("wikipedia", query="kiwi"), "Kiwi cannot fly."),
        (call("Grep", pattern="x"), "No matches found"),
        (call("run_linter", path="a"), "No issues found."),
        (call("execute", statement="x"), '[{"id": 1, "status": "failed"}]'),
        (call("mcp__fs__read_file", path="a"), "You must run make"),
        (call("WebFetch", url="a"), "The page does not mention prices."),
        (call("send_message_to_user", text="Id?"), "I don't have it"),
        ("inventory", "You are not carrying anything."),
        (call("open_tickets"), "There are no open tickets."),
        (ToolCall.reply("Shall I?"), "I need to think first."),
        ("make -j", "Nothing to be done for all."),
    ],
)
def test_bad_news_in_an_answer_is_no_refusal(action, result):
    assert is_valid(action, result)


@pytest.mark.parametrize(
    ("action", "result"),
    [
        ("lock vault", "The vault is locked."),
        ("go to fridge 1", "The fridge 1 is closed."),
        ("go to safe 1", "It is locked."),
        ("go to shelf 1", "There is nothing here."),
        ("open tin", "It holds no coins."),
        ("go north", "You are in a cellar that has no windows."),
        ("open fridge", "You open the fridge, but there is no milk."),
        ("open gate", "The gate opens, but not far."),
        ("oil hinge", "The hinge doesn't squeak now."),
        ("drop missing page", "The missing page lies on the floor."),
        ("open chest", "The chest is full of gold!"),
        ("go north", "It is pitch dark, and you can't see a thing."),
        ("smash vase", "The vase is broken."),
        (call("lockDoors", side="all"), "All doors are locked."),
        (call("resolve_ticket", id=12), "Ticket 12 is closed."),
        (call("book_flight", id=3), "Booking confirmed. Check in online before you fly."),
        (call("pay_bill", id=3), "That is all; no further action is required."),
        (call("Edit", file="x"), "The file /a/required.py has been changed."),
        (call("reject_request", id=1), '{"id": 1, "status": "rejected"}'),
        (call("update_claim", status="denied"), '{"id": 1, "status": "denied"}'),
        (call("order_test", id=3), "Ordered. The patient must fast first."),
        (call("freeze_card", id=3), "The card is frozen and cannot be used."),
        (call("send", text="I can't come"), "To Ann: I can't come"),
        ("enter hall", "There is no end to this hall. " + "Pillars rise on both sides. " * 9),
    ],
)
def test_a_result_that_tells_what_was_done_is_no_refusal(action, result):
    assert is_valid(action, result)


@pytest.mark.parametrize(
    "result", ["We have nobody called Ann.", "No chart matches 12.", "Ann has to be verified before it is shown."]
)
def test_a_look_up_is_refused_if_it_knows_no_such_record_or_wants_something_first(result):
    assert not is_valid(call("get_chart", id=12), result)
    assert is_valid(call("search_charts", name="x"), result)


def test_the_log_and_the_profile_overrule_an_obstacle():
    action, result = call("weather", city="Oslo"), "There is no rain."
    assert not is_valid(action, result)
    assert is_valid(action, result, valid=True)
    assert is_valid(action, result, Profile(asking=["^weather$"]))
