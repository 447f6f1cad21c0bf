"""Lessons that carry over to new tasks, and the check of a live run against them.

Each run gives findings; the findings on one topic give lessons; a rulebook of lessons gives cautions.
"""

from emg_neo4j.lessons.advice import correction_advice
from emg_neo4j.lessons.derive import LESSON_SAMPLE, TOPIC_SAMPLE, derive_lessons, lesson_text
from emg_neo4j.lessons.findings import findings_of
from emg_neo4j.lessons.requests import COUNTED, asks_for, only_looks, qualities
from emg_neo4j.lessons.topics import topic_of, topics_of
from emg_neo4j.lessons.values import Advice, Caution, Finding, Lesson
from emg_neo4j.lessons.watch import Rulebook, Watch

__all__ = [
    "COUNTED",
    "LESSON_SAMPLE",
    "TOPIC_SAMPLE",
    "Advice",
    "Caution",
    "Finding",
    "Lesson",
    "Rulebook",
    "Watch",
    "asks_for",
    "correction_advice",
    "derive_lessons",
    "findings_of",
    "lesson_text",
    "only_looks",
    "qualities",
    "topic_of",
    "topics_of",
]
