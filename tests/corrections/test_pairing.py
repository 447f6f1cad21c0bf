from emg_neo4j.corrections import correct_task, pairing
from emg_neo4j.errors import LimitError
from emg_neo4j.graph.runs import Run
from emg_neo4j.trajectory import Trajectory


def run(name, actions, success):
    steps = [{"action": action, "result": "ok"} for action in actions]
    return Run.of(Trajectory(task="spell it", run_id=name, steps=steps, success=success))


def test_each_failure_gets_its_closest_success_in_any_order_of_arrival():
    failures = [run("f1", "abc", False), run("f2", "xy", False)]
    successes = [run("s1", "abcd", True), run("s2", "xyz", True), run("s3", "abcxyz", True)]
    runs = [*failures, *successes, run("pending", "abc", None)]
    corrections = correct_task(runs)
    pairs = {correction.failed_id: correction.successful_id for correction in corrections}
    assert pairs == {failures[0].id: successes[0].id, failures[1].id: successes[1].id}
    assert correct_task(runs[::-1]) == corrections


def test_successes_that_are_equally_close_tie_by_run_id():
    successes = [run(f"s{letter}", f"ab{letter}", True) for letter in "cdefghij"]
    (correction,) = correct_task([run("f", "ab", False), *successes])
    assert correction.successful_id == min(success.id for success in successes)


def test_a_task_needs_both_outcomes():
    assert correct_task([run("f", "ab", False), run("pending", "abc", None)]) == []
    assert correct_task([run("s", "ab", True)]) == []


def test_equal_graphs_are_aligned_once_and_hopeless_successes_never(monkeypatch):
    sizes = []
    align = pairing.align
    monkeypatch.setattr(pairing, "align", lambda g, h, **more: sizes.append(len(h.nodes)) or align(g, h, **more))
    runs = [run(f"{actions}{n}", actions, actions != "ab") for actions in ("ab", "abc", "uvwxyz") for n in range(9)]
    assert len(correct_task(runs)) == 9
    assert sizes == [4]


def test_a_run_too_large_to_align_is_reported_and_the_rest_are_corrected(monkeypatch):
    align = pairing.align

    def limited(g, h, **more):
        if len(g.nodes) > 5:
            raise LimitError("too large")
        return align(g, h, **more)

    monkeypatch.setattr(pairing, "align", limited)
    small, large = run("small", "ab", False), run("large", "abcdefg", False)
    skipped = []
    corrections = correct_task(
        [small, large, run("s", "abc", True)], on_skip=lambda run, error: skipped.append((run.id, str(error)))
    )
    assert [correction.failed_id for correction in corrections] == [small.id]
    assert skipped == [(large.id, "too large")]
