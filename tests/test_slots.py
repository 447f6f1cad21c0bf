import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emg_neo4j.slots import fill, is_identifier, is_private, literal, settle, slot, transfer

MUG = "put a clean mug on the desk"


def test_a_template_takes_the_words_that_play_the_same_part_in_the_new_task():
    template = f"put {slot('mug', MUG)} on {slot('desk', MUG, 'place')}"
    assert "mug" not in template
    assert fill(template, MUG, MUG) == "put mug on desk"
    assert fill(template, MUG, "put a clean cup in the cabinet") == "put cup on cabinet"
    assert fill(template, MUG, "Put a clean Tea Pot on the side table") == "put Tea Pot on side table"


def test_a_slot_with_no_counterpart_becomes_a_placeholder():
    assert fill(slot("mug", MUG), MUG, "cancel the flight for me, please") == "<object>"


def test_an_id_is_replaced_by_the_one_id_of_its_kind():
    source = "I am ann_lee_1234, and order #W0000001 came broken."
    template = slot("#W0000001", source, "order_id")
    assert fill(template, source, "Refund #W7654321 to gift_card_5550001") == "#W7654321"
    assert fill(template, source, "Is it #W7654321 or #W1111111 that is late?") == "<order_id>"
    assert fill(template, source, "Refund it to gift_card_5550001") == "<order_id>"


def test_first_and_last_names_keep_their_places():
    source, query = "You are Ann Lee in Boston.", "You are Raj Patel in Denver."
    assert fill(f"{slot('Lee', source)}, {slot('Ann', source)}", source, query) == "Patel, Raj"


def test_a_value_from_a_run_shows_only_to_a_task_that_has_it_or_once_settled():
    template = slot("sink", MUG, "place")
    assert fill(template, MUG, "wash a cup") == "<place>"
    assert fill(template, MUG, "wash a cup in the sink") == "sink"
    assert fill(settle(template, {"sink"}.__contains__), MUG, "wash a cup") == "sink"
    assert settle(template, {"tap"}.__contains__) == "<place>"


def test_a_transferred_template_points_into_the_other_task():
    other = "now put a clean plate on the shelf"
    assert fill(transfer(slot("mug", MUG), MUG, other), other, other) == "plate"


def test_text_that_looks_like_a_slot_stays_text():
    assert "mug" not in fill(literal("<object@3>"), MUG, MUG)
    assert fill("<object@99999>", MUG, MUG) == "<object>"


@pytest.mark.parametrize("word", ["#W123", "ann_lee_12", "XY7Z9A", "ann@example.com", "94110", "src/app.py"])
def test_ids_codes_addresses_and_paths_are_identifiers(word):
    assert is_identifier(word)


@pytest.mark.parametrize(
    ("value", "name", "private"),
    [
        ("economy", "cabin", False),
        ("no longer needed", "reason", False),
        (True, "insurance", False),
        ("Boston", "destination", True),
        ("boston", "city", True),
        ("ann", "firstName", True),
        ("yes", "finish", True),
        ("red shoes", "query", True),
        ("it arrived broken and late", "reason", True),
        (42, "amount", True),
        (["a"], "items", True),
    ],
)
def test_only_a_few_plain_words_under_a_harmless_name_can_be_vocabulary(value, name, private):
    assert is_private(value, name) == private


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(["put", "the", "in", ".", "zed", "Zoe", "#Z123", "z@z.org"]), min_size=1),
    st.lists(st.sampled_from(["put", "the", "in", ".", "cup", "Raj", "#W999"])),
    st.sampled_from(["zed", "Zoe", "#Z123", "z@z.org", "zed Zoe", "zinc"]),
)
def test_nothing_of_the_source_task_shows_to_a_task_that_lacks_it(source, query, value):
    source, query = " ".join(source), " ".join(query)
    assert "z" not in fill(slot(value, source), source, query).lower()


def test_one_identifier_does_not_stand_for_two():
    source = "I live in zip 10001. I will live in zip 20002."
    template = f"{slot('10001', source, 'old')} {slot('20002', source, 'new')}"
    assert fill(template, source, "I live in zip 30003.") == "30003 <new>"
