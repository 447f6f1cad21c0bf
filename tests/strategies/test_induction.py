from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emg_neo4j.guidance.prompt import tokens_in
from emg_neo4j.strategies.induction import induce
from emg_neo4j.strategies.machine import built_in
from emg_neo4j.strategies.paths import Path
from emg_neo4j.strategies.votes import SAMPLE, Tally, Vote, follows_of, votes_of

MACHINES = {"acting": built_in("acting")}


def path(*tools):
    return Path(MACHINES["acting"], tuple(f"acting: {tool}" for tool in tools))


def tally(after, then, instead="", **counts):
    others = Counter({f"acting: {instead}": 99} if instead else {})
    return Tally(
        "acting", f"acting: {after}", f"acting: {then}", Counter(counts), others, dict.fromkeys(counts, ("r",))
    )


def sides(votes):
    return {(vote.after.split()[-1], vote.then.split()[-1]): vote.side for vote in votes}


def test_a_task_votes_only_where_its_runs_faced_the_same_choice():
    votes = votes_of({"s": path("take", "rinse", "put")}, {"f": path("take", "put")}, {})
    assert sides(votes) == {
        ("start", "take"): "even",
        ("take", "rinse"): "won",
        ("take", "put"): "lost",
        ("put", "end"): "even",
    }
    assert [(vote.instead, vote.run) for vote in votes if vote.side == "won"] == [("acting: put", "s")]


def test_a_task_with_only_failures_borrows_and_names_only_its_own_runs():
    votes = votes_of({}, {"f": path("put")}, {"other": path("rinse")})
    assert sides(votes) == {("start", "rinse"): "hinted", ("start", "put"): "doubted"}
    assert {vote.run for vote in votes} == {"f"}


def test_a_task_does_not_follow_its_rare_paths():
    successes = {"1": path("a"), "2": path("a"), "3": path("b"), "4": path("b"), "5": path("c")}
    assert follows_of(successes, {}, {}).keys() == {path("a").id, path("b").id}


def test_contrast_outranks_successes_alone_which_outrank_speculation():
    tallies = [tally("a", "x", hinted=9), tally("a", "y", plain=9), tally("a", "z", "put", won=9, lost=1)]
    (contrasted, habitual, guessed), _ = induce(tallies, MACHINES)
    assert contrasted.text == "After `a`, `z` usually works better than `put`."
    assert (contrasted.support, contrasted.confidence, contrasted.errors) == (9, 0.833, ("After `a`: `put`.",))
    assert "may help" in habitual.text
    assert [each.speculative for each in (contrasted, habitual, guessed)] == [False, False, True]
    assert contrasted.prior > habitual.prior > guessed.prior
    assert guessed.uncertainty.startswith("Speculative")


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        ({"won": 2}, "too little evidence"),
        ({"won": 11, "lost": 9}, "do not differ clearly"),
        ({"plain": 5, "even": 9}, "tasks being easy"),
        ({"lost": 5, "plain": 30}, "no error in itself"),
    ],
)
def test_a_weak_move_is_skipped_with_the_reason(counts, reason):
    weak = tally("a", "x", **counts)
    strategies, decisions = induce([weak, tally("a", "y", won=20)], MACHINES)
    assert [each.summary for each in strategies] == ["Consider `y`."]
    assert decisions[weak.id].decision == "skip"
    assert reason in decisions[weak.id].reason


def test_the_same_advice_in_two_situations_is_one_strategy_whose_id_lasts():
    first, second = tally("a", "x", won=9), tally("b", "x", won=8)
    (strategy,), decisions = induce([second, first], MACHINES)
    assert strategy.text == "After `a` or `b`, `x` usually helps."
    assert [decisions[each.id].decision for each in (first, second)] == ["create", "update"]
    assert strategy.id == induce([tally("c", "x", plain=1)], MACHINES)[0][0].id


def test_an_error_that_advice_already_names_is_no_strategy_of_its_own():
    strategies, _ = induce([tally("a", "x", "y", won=9), tally("a", "y", lost=9), tally("a", "z", lost=8)], MACHINES)
    assert [each.summary for each in strategies] == ["Consider `x`.", "Beware of `z`."]


def test_past_thirty_a_move_updates_an_unsure_strategy_and_only_a_sure_one_adds_another():
    sure = [tally(f"s{number}", f"t{number}", won=90) for number in range(29)]
    unsure = tally("here", "u", won=120, lost=50)
    akin, strong, weak = tally("here", "v", won=6), tally("there", "w", won=6), tally("s1", "x", plain=5)
    strategies, decisions = induce([*sure, unsure, akin, strong, weak], MACHINES)
    assert [decisions[each.id].decision for each in (akin, strong, weak)] == ["update", "create", "skip"]
    assert decisions[akin.id].strategy == decisions[unsure.id].strategy
    assert len(strategies) == 31


def test_three_full_strategies_fit_in_about_200_tokens():
    tallies = [tally(f"get_{a}_record", f"amend_{b}_order", f"drop_{a}", won=9) for a in "abcdefgh" for b in "xyz"]
    assert sum(tokens_in(each.text) for each in induce(tallies, MACHINES)[0]) < 220


@given(st.permutations(range(9)), st.integers(0, 8))
def test_a_tally_is_the_same_in_any_order_or_else_asks_for_a_new_sample(order, gone):
    votes = [Vote("acting", "a", "b", "won", "c", f"run{number}") for number in range(9)]
    counted = Tally("acting", "a", "b")
    for number in order:
        counted.change([votes[number]], [])
    assert counted.samples["won"] == ["run0", "run1", "run2", "run3"]
    assert counted.change([], [votes[gone]]) == (["won"] if gone < SAMPLE else [])
    assert (counted.counts["won"], counted.instead["c"]) == (8, 8)
