import pytest
from hypothesis import given
from hypothesis import strategies as st

from emg_neo4j import Profile, ToolCall
from emg_neo4j.errors import InputError
from emg_neo4j.graph.actions import INIT, NORMALIZATION_VERSION, normalize_action
from emg_neo4j.graph.observations import normalize_observation, observation_label
from emg_neo4j.graph.refusals import is_refusal


def call(name="pay", **arguments):
    return ToolCall(name=name, arguments=arguments)


def label(action, **profile):
    return normalize_action(action, Profile(**profile)).label


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("take mug 1 from shelf 2", ("take", "mug 1", "shelf 2")),
        ("put mug 1 in/on desk 1", ("put", "mug 1", "desk 1")),
        ("go to shelf 2", ("go to", "shelf 2", "")),
        ("move egg in bowl to fridge", ("move", "egg in bowl", "fridge")),
        ("look around", ("look around", "", "")),
        ("Search[Ada Lovelace]", ("search", "ada lovelace", "")),
        ("click[Buy Now]", ("click", "buy now", "")),
        ("search[3.5 oz soap under $20]", ("search", "3.5 oz soap under $20", "")),
        ("select shirt from list", ("select", "shirt", "list")),
        ("", ("", "", "")),
    ],
)
def test_a_text_action_has_a_type_a_target_and_a_destination(text, parts):
    action = normalize_action(text)
    assert (action.type, action.target, action.destination) == parts


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Take  Mug 1\tfrom SHELF 2 ", "take mug 1 from shelf 2"),
        ("open cafe\u0301", "open caf\u00e9"),
        (call(a=1, b=2), call(b=2, a=1)),
        (call(a=1, b=None, c="", d=[], e={"f": None}), call(a=1)),
        (call("PAY", Amount=1), call("pay", amount=1)),
        (call(a=0.1 + 0.2), call(a=0.3)),
        (call(a=2.0), call(a=2)),
        (ToolCall.reply("Hello"), ToolCall.reply("Goodbye")),
        ("ls   -la", "ls -la"),
        ("pay(b=['x'], a=true)", call(a=True, b=["x"])),
        ("click('a51')", 'click( "a51" )'),
    ],
)
def test_spelling_makes_no_difference(one, other):
    assert label(one) == label(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (call(id="#w12"), call(id="#W12")),
        ("cat Makefile.in", "cat makefile.in"),
        ("ls -R", "ls -r"),
        ("find('#w12')", "find('#W12')"),
        ("SELECT id FROM users WHERE name LIKE 'ana'", "SELECT id FROM users WHERE name LIKE 'Ana'"),
        (call(id=12345678901234567890), call(id=12345678901234567891)),
        (call(id="0012"), call(id="12")),
        (call(a=0), call()),
        (call(a=False), call()),
        (call(a=[1, 2]), call(a=[2, 1])),
        (call(a=1.00000001), call(a=1.00000002)),
        ("put pen in box", "put pen under box"),
    ],
)
def test_what_can_be_the_whole_mistake_does(one, other):
    assert label(one) != label(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("You see a pen 2, a cup 1, and a mug 3.", "you see a mug 3, a pen 2, and a cup 1."),
        ("Here is:\n\ta pen\n\ta cup\nDone", "Here is:\n\ta cup\n\ta pen\nDone"),
        ('{"a": [2, 1], "b": "X"}', '{"b":"x","a":[1,2]}'),
        ("Saved at 2026-01-02T10:11:12Z", "saved at 2026-03-04 01:02:03"),
        ("3 passed in 0.12s", "3 passed in 1.50s"),
    ],
)
def test_observations_fold_case_order_and_volatile_values(one, other):
    assert normalize_observation(one) == normalize_observation(other)


@pytest.mark.parametrize(("text", "name"), [("click('a51')", "click"), (f"Finish[{'so on ' * 100}]", "finish")])
def test_an_action_is_named_without_what_it_was_given(text, name):
    assert normalize_action(text).name == name


def test_observations_keep_dates_and_counts():
    assert observation_label("Flight on 2026-05-01") != observation_label("Flight on 2026-05-02")
    assert observation_label("3 passed") != observation_label("4 passed")


def test_labels_are_pinned_to_the_version():
    """If this fails, stored graphs no longer match: raise NORMALIZATION_VERSION, and pin the new labels."""
    assert NORMALIZATION_VERSION == 2
    assert INIT.label == 0
    assert label("take mug 1 from shelf 2") == 3097363554535794
    assert label(call("get_order", id="#W12")) == 518487038214736
    assert observation_label("You see a pen, and a cup.") == 1156860624893390


def test_a_profile_renames_ignores_and_parses(tmp_path):
    path = tmp_path / "profile.toml"
    path.write_text(
        """
        grammar = ['(?P<target>\\w+) -> (?P<destination>\\w+) (?P<type>\\w+)']
        refusals = ['nope']
        ignore_arguments = ["pay.note"]
        renamed_tools = { charge = "pay" }
        renamed_arguments = { "pay.sum" = "amount" }
        """
    )
    profile = Profile.load(path)
    assert normalize_action(call("charge", sum=3, note="hi"), profile) == normalize_action(call("pay", amount=3))
    moved = normalize_action("e2 -> e4 move", profile)
    assert (moved.type, moved.target, moved.destination) == ("move", "e2", "e4")
    assert is_refusal("Nope.", profile)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("refusals = ['(']", r"refusals\[0\]: not a regular"),
        ("refusal = []", "refusal: Extra"),
        ("a = ", "line 1|end"),
        ("refusals = ['']", "at least 1 character"),
    ],
)
def test_a_bad_profile_names_its_file_and_fault(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=f"bad.toml: .*({cause})"):
        Profile.load(tmp_path / "bad.toml")


@given(
    st.lists(st.sampled_from([*'1 ,.:[]{}"\\/-\n\t\0', "a ", "f(", ")", "=", " and ", " to "]) | st.characters()).map(
        "".join
    )
)
def test_any_text_has_a_label_of_its_own(text):
    assert normalize_action(text).label > 0
    assert observation_label(text) > 0
