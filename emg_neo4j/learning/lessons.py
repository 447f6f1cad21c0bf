"""The stage that draws the lessons of each topic whose sample of evidence changed."""

from functools import partial

from emg_neo4j.learning.learner import Learner
from emg_neo4j.lessons import LESSON_SAMPLE, TOPIC_SAMPLE, Lesson, derive_lessons
from emg_neo4j.store.database import Row
from emg_neo4j.store.evidence import findings_in
from emg_neo4j.store.namespace import Transaction
from emg_neo4j.store.runs import RunCache

_ROOM = "~"  # a cutoff above every id
_LOW = "04"  # a cutoff above one id in 64
_CACHED_RUNS = 1500


def learn_topics(learner: Learner) -> None:
    # Most runs are evidence on several topics.
    cache = RunCache(learner.space, _CACHED_RUNS)
    for batch in learner.batches("topic", "Drawing lessons", 20):
        topics = learner.space.run(
            "learn/samples", ids=batch.ids, per_outcome=TOPIC_SAMPLE, per_lesson=LESSON_SAMPLE, low=_LOW
        )
        rows = [_topic_row(topic, _lessons(learner, topic, cache)) for topic in topics]
        learner.write(partial(_write, rows), batch)
        learner.counts["lessons"] += sum(item["label"] == "Lesson" for row in rows for item in row["lessons"])


def _lessons(learner: Learner, topic: Row, cache: RunCache) -> list[Lesson]:
    if not any(lesson["runs"] for lesson in topic["lessons"]):
        return []
    ids = sorted({*topic["successful"], *topic["failed"], *(run for each in topic["lessons"] for run in each["runs"])})
    rows = learner.space.run("learn/findings", ids=ids, topic=topic["id"])
    rows.sort(key=lambda row: (row["run"], row["lesson"]))
    findings = [finding for row in rows for finding in findings_in(row, topic["name"])]
    return derive_lessons(topic["name"], cache.get(ids, learner.state), findings)


def _topic_row(topic: Row, lessons: list[Lesson]) -> Row:
    holding = {lesson.id: lesson for lesson in lessons}
    items = []
    for candidate in topic["lessons"]:
        lesson = holding.get(candidate["id"])
        properties = lesson.model_dump() if lesson else {}
        items.append(
            {
                "id": candidate["id"],
                "label": "Lesson" if lesson else "Candidate",
                "properties": properties | {"cutoff": _cutoff(candidate["runs"], LESSON_SAMPLE)},
                "contradicting": properties.get("contradicting", ()),
            }
        )
    return {
        "id": topic["id"],
        "successful_cutoff": _cutoff(topic["successful"], TOPIC_SAMPLE),
        "failed_cutoff": _cutoff(topic["failed"], TOPIC_SAMPLE),
        "lessons": items,
    }


def _cutoff(sample: list[str], size: int) -> str:
    """The highest id with which a run enters the sample."""
    return sample[-1] if len(sample) == size else _ROOM


def _write(rows: list[Row], transaction: Transaction) -> None:
    transaction.run("learn/set_lessons", topics=rows)
    transaction.announce("advice")
