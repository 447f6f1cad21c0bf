import pytest

from emg_neo4j.graph.decision import ActionDecisionGraph
from emg_neo4j.graph.runs import Run
from emg_neo4j.readers import read_trajectories
from emg_neo4j.trajectory import Trajectory
from tests.readers import samples
from tests.readers.samples import assistant, call, calling, lines, result, span, user


def actions(run):
    return [str(step.action) for step in run.steps]


@pytest.mark.parametrize("name", samples.FORMATS)
def test_one_run_gives_one_graph_in_every_format(read, name):
    expected = Trajectory.model_validate(samples.NATIVE)
    (run,) = read(samples.FORMATS[name])
    assert run.task == run.steps[0].observation == samples.TASK
    assert [(s.action, s.result) for s in run.steps] == [(s.action, s.result) for s in expected.steps]
    assert ActionDecisionGraph.of(Run.of(run)) == ActionDecisionGraph.of(Run.of(expected))


def test_tau_bench_states_its_task_apart_and_its_trial_names_no_run(read):
    task = {"instruction": "You are Ann.", "actions": [{"name": "get_order", "kwargs": {}}]}
    (run,) = read([{"task_id": 0, "trial": 2, "reward": 0.0, "info": {"task": task}, "traj": samples.OPENAI}])
    assert (run.task, run.task_id, run.run_id, run.success) == ("You are Ann.", "0", None, False)
    assert run.steps[0].observation == samples.TASK
    assert run.metadata == {"trial": 2, "gold_actions": task["actions"]}


def test_tau2_leaves_out_the_users_own_tool_calls(read):
    own = [{**calling(call("u", {}, "reboot")), "role": "user"}, result("u", "done", requestor="user")]
    messages = [user("No signal."), assistant("Please reboot."), *own, user("Still none.")]
    (run,) = read({**samples.TAU2, "simulations": [samples.TAU2["simulations"][0] | {"messages": messages}]})
    assert [step.result for step in run.steps] == ["Still none."]
    assert (run.run_id, run.ended, run.reward) == ("sim-1", "user_stop", 1)


def test_a_prompted_transcript_has_a_scene_a_task_and_thoughts(read):
    text = (
        "You are in a shed.\nYour task is to: oil the saw.\n> Think: Find it.\n> ActionPath: Start\n"
        "> take saw\nYou take it.\nIt is rusty.\n> think: Now oil.\nOK.\n> \nNothing happens.\n"
        "> oil saw\nDone.\n>"
    )
    (run,) = read(lines({"name": "shed/1", "result": 0, "traj": text}))
    assert (run.task, run.task_id, run.success) == ("oil the saw.", "shed/1", False)
    assert [(step.action, step.result, step.thought) for step in run.steps] == [
        ("take saw", "You take it.\nIt is rusty.", "Find it.\nStart"),
        ("", "Nothing happens.", "Now oil."),
        ("oil saw", "Done.", None),
    ]
    assert run.steps[0].observation == "You are in a shed."


def test_runs_keyed_by_id_pair_up_whether_written_as_chat_or_as_text(read):
    turn = "Thought: Easy.\nAction: finish[Oslo]"
    chat = [user("Capital of Norway?"), assistant(turn), user("Observation: Right.")]
    text = f"Preamble.\n\n### Instruction:\nCapital of Norway?\n\n### Response:\n{turn}\nObservation: Right.\n"
    first, second = (read({"41": {"reward": True, "gt": "oslo", "traj": traj}})[0] for traj in (chat, text))
    assert first == second
    assert (first.task_id, first.success, first.metadata) == ("41", True, {"gold_answer": "oslo"})
    assert (actions(first), first.steps[0].result) == (["finish[Oslo]"], "Right.")


def test_a_text_file_is_one_transcript_even_with_json_and_quotes_in_it(read):
    text = "Question: Why?\n> quoted\nThought 1: Hm.\nAction 1: ask[x]\nObservation 1:\n"
    text += '{"a": 1}\nAction 2: stop[]\n'
    (run,) = read(text, "run.txt")
    assert [(step.action, step.result) for step in run.steps] == [("ask[x]", '{"a": 1}'), ("stop[]", "")]


def test_a_transcript_copied_from_a_terminal_or_a_page_reads_like_a_clean_one(read):
    copied = [f"\x1b[32;1m{line}\x1b[0m".replace("Final Answer", "Final\xa0Answer") for line in samples.REACT]
    assert read("\n".join(copied), "run.txt") == read("\n".join(samples.REACT), "run.txt")


def test_a_transcript_in_a_field_loses_its_colours_too(read):
    coloured = "\n".join(f"\x1b[32m{part}\x1b[0m" for part in samples.REACT)
    assert read({"traj": coloured}) == read(samples.FORMATS["ReAct"])


def test_an_unknown_type_of_langfuse_observation_is_not_passed_over(save, refused):
    observations = [observation | {"type": "LLM"} for observation in samples.LANGFUSE["observations"]]
    assert 'type is "LLM"' in refused(save(observations), success=True)[1][0].cause


def test_two_transcripts_in_one_text_are_not_read_as_one_run(save, refused):
    runs, problems = refused(save("Your task is to: nap.\n> lie down\nYou do.\n" * 2, "runs.txt"), success=True)
    assert not runs
    assert "second task" in problems[0].cause


@pytest.mark.parametrize(("name", "reward"), [("reward.txt", "0\n"), ("reward.json", '{"reward": 0}')])
def test_a_harbor_trial_is_one_run_with_its_verifiers_reward(save, tmp_path, name, reward):
    save(samples.ATIF, "job/fix-bug__a1/agent/trajectory.json")
    save(samples.OPENAI, "job/fix-bug__a1/agent/episode-0/debug.json")
    save(reward, f"job/fix-bug__a1/verifier/{name}")
    save({"exception_info": {"exception_type": "AgentTimeoutError"}}, "job/fix-bug__a1/result.json")
    save({"n_trials": 1}, "job/result.json")
    (run,) = read_trajectories(tmp_path)
    assert (run.task_id, run.run_id, run.success) == ("fix-bug", "fix-bug__a1", False)
    assert run.ended == "AgentTimeoutError"


def test_an_atif_run_goes_on_in_its_continuation(save, tmp_path, refused):
    opening, first, *rest = samples.ATIF["steps"]
    save({"steps": [opening, first], "continued_trajectory_ref": "run.cont-1.json"}, "run.json")
    assert "run.cont-1.json" in refused(tmp_path, success=True)[1][0].cause
    save({"steps": [opening | {"is_copied_context": True}, *rest]}, "run.cont-1.json")
    (run,) = read_trajectories(tmp_path, success=True)
    assert [step.result for step in run.steps] == ["Error: order not found", "pending", ""]


def test_mini_swe_agent_acts_with_one_code_block_and_swe_bench_reports_its_outcome(read, save):
    save({"app__app-1": {"resolved": True}}, "report.json")
    messages = [
        user("Fix it, then echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"),
        assistant("```bash\nls\n```\n```bash\npwd\n```"),
        user("Please always provide EXACTLY ONE action"),
        assistant("THOUGHT: Look.\n\n```bash\nls -a\n```"),
        user("<returncode>0</returncode>"),
    ]
    (run,) = read(messages, "app__app-1.traj.json")
    assert (run.task_id, run.success, run.steps[0].valid) == ("app__app-1", True, False)
    assert (actions(run)[1], run.steps[1].thought) == ('bash(command="ls -a")', "Look.")


def test_interleaved_spans_are_gathered_by_trace(read):
    spans = [s | {"trace_id": trace} for s in reversed(samples.GEN_AI_SPANS) for trace in ("t1", "t2")]
    runs = read(lines(*spans))
    assert [(run.run_id, len(run.steps)) for run in runs] == [("t1", 3), ("t2", 3)]
    assert runs[0].time.isoformat() == "2026-01-01T00:00:01+00:00"


@pytest.mark.parametrize("saved", [samples.otlp, lambda spans: lines(*spans)])
def test_a_trace_that_goes_on_in_other_files_is_one_run(read, save, tmp_path, saved):
    whole = read(saved(samples.GEN_AI_SPANS))
    for name, piece in zip("zab", samples.GEN_AI_SPANS, strict=True):
        save(saved([piece]), f"rotated/{name}.json")
    save({"seed": 1}, "rotated/config.json")
    save(saved([span(1, {"http.method": "GET"}, trace="other")]), "rotated/web.json")
    reading = read_trajectories(tmp_path / "rotated", pending=True)
    assert list(reading) == whole
    assert [(file.format, file.runs) for file in reading.files] == [("OpenTelemetry", runs) for runs in (1, 0, 0, 0)]


def test_conversations_in_different_files_stay_apart(save):
    paths = [save(lines(*(m | {"session_id": 1} for m in samples.OPENAI)), name) for name in ("a.jsonl", "b.jsonl")]
    assert [len(run.steps) for run in read_trajectories(paths, pending=True)] == [3, 3]


def test_a_trace_beside_a_damaged_line_is_not_read_short(save, refused):
    first, second = ([s | {"trace_id": trace} for s in samples.GEN_AI_SPANS] for trace in ("t1", "t2"))
    runs, problems = refused(save(lines(*first, second[0], '{"trace_id": "t', second[2])), success=True)
    assert [run.run_id for run in runs] == ["t1"]
    assert [problem.place for problem in problems] == ["line 5", 'run "t2"']


def test_a_sub_agents_calls_are_steps_and_its_answer_is_its_callers_result(read):
    model, delegate, inner = (
        samples.open_inference,
        calling(call("a", {"id": "1"})),
        calling(call("x", {}, "dig")),
    )
    (run,) = read(
        [
            span(1, model([user("Go.")], delegate)),
            samples.tool_span(2, {"id": "1"}, "", status={"code": "ERROR", "message": "timed out"}),
            span(3, model([user("Help.")], inner), parent="s2"),
            span(4, model([user("Help."), inner, result("x", "gold")], assistant("Found.")), parent="s2"),
        ]
    )
    assert [(s.action.name, s.result, s.valid) for s in run.steps] == [
        ("get_order", "timed out", False),
        ("dig", "gold", None),
    ]


def test_a_tools_span_under_a_longer_name_is_not_a_second_step(read):
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.result": "pending"}
    asking = samples.gen_ai([user("Go.")], calling(call("a", {"id": "1"})))
    (run,) = read([span(1, asking), span(2, tool, name="Function: get_order")])
    assert [(step.action.name, step.result) for step in run.steps] == [("get_order", "pending")]


def test_a_code_agents_code_is_its_action(read):
    wrote = assistant("Thought: Add.\nCode:\n```py\nprint(1 + 1)\n```")
    shown = [user("Sum?"), wrote, user("Observation:\n2")]
    (run,) = read([span(1, samples.gen_ai(shown[:1], wrote)), span(2, samples.gen_ai(shown, assistant("2")))])
    assert (actions(run)[0], run.steps[0].result) == ('python(code="print(1 + 1)")', "2")


def test_spans_without_content_say_what_to_turn_on(save, refused):
    _, problems = refused(save([span(1, {"gen_ai.operation.name": "chat"})]), success=True)
    assert "content capture" in problems[0].cause


def test_traces_of_other_things_are_skipped_unless_they_are_all_there_is(read, save, refused):
    request = span(1, {"http.method": "GET"}, trace="other")
    assert len(read([request, *samples.GEN_AI_SPANS])) == 1
    assert "expected GenAI" in refused(save([request]))[1][0].cause


def test_messages_logged_one_a_line_are_gathered_by_conversation(read):
    runs = read(lines(*(m | {"session_id": name} for m in samples.OPENAI for name in "xy")), success={"y": 1})
    assert [(len(run.steps), run.success) for run in runs] == [(3, None), (3, True)]
