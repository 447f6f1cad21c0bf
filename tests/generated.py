"""Random runs, drawn from few enough actions and results that they loop, repeat and get refused."""

from hypothesis import strategies as st

from emg_neo4j import Trajectory

_values = st.sampled_from([1, 2.5, 10**20, True, "x", "É", ["a", "b"], {"k": None}])
_calls = st.fixed_dictionaries(
    {"name": st.sampled_from(["get", "Put"]), "arguments": st.dictionaries(st.sampled_from("abc"), _values, max_size=2)}
)
_actions = st.sampled_from(["go to desk", "take pen from desk", "look", "ls -la", ""]) | _calls
_results = st.sampled_from(["A desk.", "You see a pen, and a cup.", "Nothing happens.", '{"id": 1}', ""])
_steps = st.fixed_dictionaries({"action": _actions, "result": _results}, optional={"observation": _results})


def trajectories():
    fields = {"task": st.just("tidy up"), "success": st.booleans(), "steps": st.lists(_steps, min_size=1, max_size=12)}
    return st.fixed_dictionaries(fields).map(Trajectory.model_validate)
