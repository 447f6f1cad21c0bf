"""The way that most similar tasks were solved."""

from collections import defaultdict
from typing import NamedTuple

from emg_neo4j.guidance.selection.inquiry import Inquiry
from emg_neo4j.guidance.selection.needs import Offer, Voice, say_of
from emg_neo4j.guidance.selection.tailoring import tailored
from emg_neo4j.guidance.values import Item
from emg_neo4j.lessons import only_looks, qualities
from emg_neo4j.store.database import Row
from emg_neo4j.workflows.outline import is_call

_TRIED = 8  # tasks that went one way


class Way(NamedTuple):
    item: Item
    tools: frozenset[str]  # those that it shows


def way_for(inquiry: Inquiry) -> Way | None:
    needs = inquiry.needs
    ways: dict[frozenset[str], list[Offer]] = defaultdict(list)
    for voice in needs.voices:
        for node in voice.task["workflows"]:
            if _carries_over(inquiry, voice, node) and inquiry.permits(node["id"], node["tools"]):
                ends = frozenset(tool for tool in node["tools"] if not only_looks(tool))
                ways[ends].append(Offer(voice.task, node, voice.say))
    # First those that do most of what is asked for by name, and least of what is not.
    for ends in sorted(
        ways, key=lambda ends: (-len(ends & needs.ends), len(ends & needs.unwanted), -say_of(ways[ends]))
    ):
        for task, node, _ in ways[ends][:_TRIED]:
            if text := tailored(node, task["text"], inquiry.query, inquiry.catalogue.by_topic, needs):
                solved = [offer.task["exemplar"] for offer in ways[ends] if offer.task["exemplar"]]
                runs = solved or [other["exemplar"] for other, _ in inquiry.related if other["exemplar"]]
                tools = frozenset(tool for tool in (*node["tools"], *needs.topics) if tool in text)
                return Way(inquiry.item("workflow", node["id"], text, say_of(ways[ends]), runs), tools)
    return None


def _carries_over(inquiry: Inquiry, voice: Voice, workflow: Row) -> bool:
    # Calls that serve another end at least start alike.
    if any(map(is_call, workflow["steps"])):
        return True
    # A borrowed workflow may lack the step that a word such as "cold" asks for.
    is_proven = bool(voice.task["exemplar"]) or qualities(inquiry.query) <= set(workflow["tools"])
    return voice.fits and is_proven and inquiry.needs.goes_like(voice.task)
