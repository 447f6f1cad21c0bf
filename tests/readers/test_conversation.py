import pytest
from pydantic import BaseModel

from emg_neo4j.errors import InputError
from emg_neo4j.readers import trajectory_from_messages, user_turns
from tests.readers import samples
from tests.readers.samples import assistant, call, calling, result, user


def steps(*messages):
    return trajectory_from_messages([user("Hello."), *messages]).steps


def test_a_replys_result_is_the_users_next_message_and_a_greeting_is_no_step():
    messages = [assistant("Hi!"), user("A refund."), assistant("Which order?"), user("Twelve. ###STOP###")]
    run = trajectory_from_messages(messages, success=False)
    assert (run.task, run.steps[0].observation, run.success) == ("A refund.", "A refund.", False)
    assert [(str(step.action), step.result) for step in run.steps] == [('reply(text="Which order?")', "Twelve.")]


def test_text_beside_a_call_and_a_think_call_are_thoughts():
    thinking = calling(call("t", {"thought": "Check first."}, "think"))
    (step,) = steps(thinking, result("t", ""), calling(call("a", {}), text="Looking."), result("a", "ok"))
    assert step.thought == "Check first.\nLooking."


@pytest.mark.parametrize(
    ("ids", "results"),
    [
        (("a", "b"), [result("b", "2"), result("a", "1")]),
        (("a", "a"), [result("a", "1"), result("a", "2")]),
        ((None, None), [result(None, "2", name="two"), result(None, "1", name="one")]),
        ((None, None), [result(None, "1"), result(None, "2")]),
    ],
)
def test_results_find_their_calls_by_id_by_name_or_in_order(ids, results):
    unanswered = [calling(call(ids[0], {})), user("Never mind.")]
    found = steps(*unanswered, calling(call(ids[0], {}, "one"), call(ids[1], {}, "two")), *results)
    assert [step.result for step in found] == ["", "1", "2"]
    assert found[1].observation == "Never mind."


@pytest.mark.parametrize(
    ("written", "arguments"),
    [
        ("{'zip': '019', 'ids': \"['1', '2']\"}", {"zip": "019", "ids": ["1", "2"]}),
        ('{"ids": "[\'1\']"}', {"ids": "['1']"}),
        ('{"zip": ', {"input": '{"zip": '}),
        ("", {}),
    ],
)
def test_arguments_are_what_the_agent_gave(written, arguments):
    (step,) = steps(calling({"function": {"name": "find", "arguments": written}}))
    assert step.action.arguments == arguments


def test_an_error_flag_refuses_a_step_but_not_a_closing_submit():
    found = steps(
        *(calling(call("a", {})), result("a", "no", error=True)),
        *(calling(call("b", {})), result("b", "yes", error=False)),
        *(calling(call("c", {}, "submit")), result("c", "not executed", status="error")),
    )
    assert [step.valid for step in found] == [False, None, None]


def test_a_reply_with_a_line_that_says_action_is_still_a_reply():
    (step,) = steps(assistant("Please confirm.\nAction: cancel order 12"), user("Yes."))
    assert step.action.is_reply


@pytest.mark.parametrize("name", ["OPENAI", "RESPONSES", "ANTHROPIC", "LANGCHAIN_DUMPS", "PYDANTIC_AI", "REACT_CHAT"])
def test_tool_results_are_not_the_users_speech(name):
    assert user_turns([*getattr(samples, name), ("user", "Thanks.")]) == [samples.TASK, "Thanks."]


def test_an_sdks_objects_are_read_like_their_fields():
    class Block(BaseModel):
        type: str = "tool_use"
        name: str = "search"
        input: dict = {"q": "x"}

    assert str(steps(assistant([Block()]))[0].action) == 'search(q="x")'


def test_an_image_is_named_and_not_kept():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    assert user_turns([user([{"type": "text", "text": "What is it?"}, image])]) == ["What is it?\n[image]"]


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([result("a", "lost")], "answers no tool call"),
        ([{"role": "critic", "content": "Hm."}], 'message 2: the role "critic"'),
        ([calling({"function": {}})], "message 2: a tool call has no name"),
        ([], "no steps"),
    ],
)
def test_a_conversation_is_never_read_short(messages, cause):
    with pytest.raises(InputError, match=cause):
        steps(*messages)
