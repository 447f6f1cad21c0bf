from hypothesis import given, settings
from hypothesis import strategies as st

from emg_neo4j.lessons import Lesson, Rulebook, Watch
from emg_neo4j.trajectory import ToolCall
from tests.lessons.worlds import call, cautions, learn, of_kind, run, say, workshop


def kinds(*steps):
    return [found and found.kind for found in cautions(run("task", None, *steps), [])]


def test_going_round_in_a_circle_is_a_loop():
    hall, yard = say("go to hall", "A hall."), say("go to yard", "A yard.")
    assert kinds(hall, yard, hall, yard, hall) == [None, None, None, None, "loop"]


def test_repeating_an_action_that_gives_news_is_no_loop():
    assert kinds(*(say("read gauge", f"It shows {degrees}.") for degrees in range(5))) == [None] * 5


def test_a_refused_action_is_cautioned_until_something_changes():
    push = say("push door", "Nothing happens.")
    assert kinds(push, push, say("turn key"), say("push door")) == [None, "refusal", None, None]


def test_an_action_may_be_retried_after_a_passing_fault():
    assert kinds(call("fetch", "Error: request timed out"), call("fetch")) == [None, None]


def test_a_users_message_counts_as_seen():
    condition = "`email` is not taken from an earlier result or message"
    rulebook = Rulebook([Lesson(id="a", kind="refusal", topic="find", text="Ask.", conditions=(condition,))])
    watch, action = Watch("help me"), ToolCall(name="find", arguments={"email": "ines@example.org"})
    assert watch.check(action, rulebook).reason == "Ask."
    watch.observe("It is ines@example.org.")
    assert watch.check(action, rulebook) is None


def test_a_caution_gives_the_lessons_present_wording_and_its_evidence():
    lessons = [each.model_copy(update={"text": "Look first."}) for each in learn(map(workshop, range(20)))]
    (lesson,) = (each for each in of_kind("refusal", lessons) if each.topic == "grab")
    caution = Watch("repair it", "An empty room.").check("grab gear 1", Rulebook(lessons))
    assert (caution.reason, caution.lesson) == ("Look first.", lesson.id)
    assert caution.evidence
    assert set(caution.evidence) <= set(lesson.supporting)


def test_a_condition_that_cannot_be_read_never_fires():
    lesson = Lesson(id="a", kind="risk", topic="jump", text="Do not.", conditions=("on Mondays",))
    assert Watch("task").check("jump", Rulebook([lesson])) is None


_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "a", "b 1"]), inner),
    max_leaves=6,
)
_results = _values | st.text(max_size=20).map("Error: {}".format)
_steps = st.builds(say, st.text(max_size=12), _results.map(str)) | st.builds(
    call,
    st.sampled_from(["get", "set", "bash"]),
    _results,
    id=_values,
    command=st.none() | st.text(max_size=8),
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(_steps, min_size=1, max_size=5), min_size=1, max_size=6))
def test_any_runs_give_lessons_whose_cautions_cite_them(runs):
    trajectories = [run(f"task {number}", number % 2 == 0, *steps) for number, steps in enumerate(runs)]
    lessons = learn(trajectories)
    cited = {found.lesson for each in trajectories for found in cautions(each, lessons) if found}
    assert cited <= {None, *(lesson.id for lesson in lessons)}
