"""Question answering in which a run succeeds if it searches again after a miss, and fails if it guesses."""

from emg_neo4j import Trajectory
from emg_neo4j.graph.runs import Run
from emg_neo4j.strategies.paths import machine_for, path_of

PLACES = ["Varnholm", "Quessia", "Drumlow", "Ostrava", "Pellmoor", "Tarnagh", "Ilverne", "Brackwick", "Zennor"]
FOUNDERS = ["Oswin", "Marguerite", "Tobiah", "Ysolde", "Anselm", "Philippa", "Gawain", "Rosalind", "Leofric"]


def question(number):
    return f"Who founded the old town of {PLACES[number]}?"


def run(number, success, **fields):
    place, founder = PLACES[number], FOUNDERS[number]
    steps = [{"thought": "I need to find the founder.", "action": f"search[{place}]", "result": "A market town."}]
    if success:
        steps += [
            {"thought": "That does not mention a founder.", "action": f"search[{place} founder]", "result": founder},
            {"thought": f"It was {founder}.", "action": f"finish[{founder}]"},
        ]
    else:
        steps += [{"thought": "That does not mention a founder.", "action": "finish[a king]"}]
    return Trajectory.model_validate({"task": question(number), "steps": steps, "success": success} | fields)


def history(numbers=range(6)):
    return [run(number, success) for number in numbers for success in (True, False)]


def path(trajectory):
    identified = Run.of(trajectory)
    return path_of(identified, machine_for(identified))


def nodes(driver, memory, label):
    query = "MATCH (n:Emg {namespace: $namespace}) WHERE $label IN labels(n) RETURN properties(n) ORDER BY n.key"
    return [row[0] for row in driver.execute_query(query, namespace=memory.namespace, label=label).records]


def served(memory, task, **options):
    return [item for item in memory.recall(task, **options).items if item.kind == "strategy"]
