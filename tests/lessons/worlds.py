"""Two small environments with known rules, and the calls that take runs to lessons."""

import json
import random
from collections import defaultdict

from emg_neo4j.corrections import correct_task
from emg_neo4j.graph.runs import Run
from emg_neo4j.lessons import Rulebook, Watch, derive_lessons, findings_of, topics_of
from emg_neo4j.trajectory import Origins, ToolCall, Trajectory

NAMES = ["ines", "tomasz", "priya", "kwame", "saoirse", "yuki"]
PARTS = ["gear", "valve", "spring", "bolt", "lens"]


def call(tool, result="ok", **arguments):
    text = result if isinstance(result, str) else json.dumps(result)
    return {"action": {"name": tool, "arguments": arguments}, "result": text}


def say(action, result="Done."):
    return {"action": action, "result": result}


def run(task, success, *steps):
    return Trajectory(task=task, task_id=task, success=success, steps=steps)


def identified(trajectories):
    origins = Origins()
    return [Run.of(trajectory, origins=origins) for trajectory in trajectories]


def learn(trajectories):
    runs = {each.id: each for each in identified(trajectories)}
    tasks = defaultdict(list)
    for each in runs.values():
        tasks[each.task_key].append(each)
    corrections = {found.failed_id: found for group in tasks.values() for found in correct_task(group)}
    findings = []
    for each in runs.values():
        correction = corrections.get(each.id)
        findings += findings_of(each, correction, correction and runs[correction.successful_id])
    lessons = []
    for topic in sorted({finding.topic for finding in findings}):
        own = [finding for finding in findings if finding.topic == topic]
        found = {finding.run for finding in own}
        lessons += derive_lessons(topic, [r for r in runs.values() if topic in topics_of(r) or r.id in found], own)
    return lessons


def of_kind(kind, lessons):
    return [lesson for lesson in lessons if lesson.kind == kind]


def cautions(trajectory, lessons):
    """The caution, or None, that each step of a run would have got."""
    steps = Run.of(trajectory).steps
    watch, rulebook, found = Watch(trajectory.task, steps[0].observation), Rulebook(lessons), []
    for step in steps:
        found.append(watch.check(step.written, rulebook))
        watch.push(step)
    return found


def check(lessons, steps, tool, **arguments):
    """The caution for a call that follows these steps."""
    last = {"action": ToolCall(name=tool, arguments=arguments)}
    return cautions(run("a new task", None, *steps, last), lessons)[-1]


def loan(number, **fields):
    """A library loan, most of whose fields have no bearing on anything."""
    chance = random.Random(number)
    return {
        "loan_id": f"LN-{7000 + number}",
        "borrower_name": chance.choice(NAMES),
        "format": chance.choice(["book", "disc"]),
        "reserved": chance.choice([True, False]),
        "branch": chance.choice(["north", "south", "harbour"]),
        "days_overdue": chance.randrange(60),
        "pages": chance.randrange(80, 900),
    } | fields


def look_up(record):
    return call("get_loan", record, loan_id=record["loan_id"])


def library(tasks, forbidden, *, paired=True):
    """Renewing a forbidden loan gives no error, and fails the run."""
    for number in range(tasks):
        record = loan(number)
        task = f"{record['borrower_name']} wants to renew {record['loan_id']}"
        renew = call("renew_loan", "Renewed.", loan_id=record["loan_id"])
        yield run(task, not forbidden(record), look_up(record), renew)
        if paired and forbidden(record):
            yield run(task, True, look_up(record))


def workshop(number):
    """A random walk. One can grab only what is at one's bench, and weld only under a green lamp."""
    chance = random.Random(number)
    benches = {f"bench {n}": f"{chance.choice(PARTS)} {n}" for n in range(1, 5)}
    steps, here, lamp = [], None, None
    for _ in range(12):
        verb, bench = (
            chance.choice(["walk", "grab", "weld"]) if here else "walk",
            chance.choice(list(benches)),
        )
        if verb == "walk":
            here, lamp = bench, chance.choice(["green", "amber"])
            steps.append(say(f"walk to {bench}", f"At {bench} lies {benches[bench]}. A lamp glows {lamp} here."))
        elif verb == "grab" and steps[-1]["action"].startswith("walk"):
            bench = chance.choice([here, bench])
            steps.append(say(f"grab {benches[bench]}", "Grabbed." if bench == here else "You can't reach it."))
        elif steps[-1]["action"].startswith("walk"):
            steps.append(say("weld", "Sparks fly." if lamp == "green" else "Nothing happens."))
    return run(f"repair machine {number}", number % 2 == 0, *steps)
