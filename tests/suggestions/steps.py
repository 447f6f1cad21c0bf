from emg_neo4j.graph.runs import normalize_step
from emg_neo4j.trajectory import Step


def push(navigator, action, result):
    navigator.push(normalize_step(Step(action=action, result=result), None))
