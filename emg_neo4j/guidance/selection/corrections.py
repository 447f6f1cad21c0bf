"""The mistakes that similar tasks' runs made most."""

from collections import defaultdict

from emg_neo4j.guidance.selection.inquiry import Inquiry
from emg_neo4j.guidance.selection.needs import Offer, Voice, say_of
from emg_neo4j.guidance.values import Item
from emg_neo4j.lessons import only_looks
from emg_neo4j.slots import fill
from emg_neo4j.store.database import Row

_MOST = 2
_LEAST_SAY = 0.1  # behind a second correction, or a speculative one
_SPECULATIVE = 0.5  # of a task's say


def corrections_for(inquiry: Inquiry, told: set[str]) -> list[Item]:
    """One for each action, and a second only if it says more than the lessons that were `told`."""
    points: dict[object, list[Offer]] = defaultdict(list)
    for voice in inquiry.needs.voices:
        for node in voice.task["corrections"]:
            if _carries_over(inquiry, voice, node) and inquiry.permits(node["id"], node["tools"], node["lessons"]):
                say = voice.say * (_SPECULATIVE if node["speculative"] else 1)
                points[tuple(node["tools"][:1]) or node["advice"]].append(Offer(voice.task, node, say))
    items: list[Item] = []
    for offers in sorted(points.values(), key=lambda offers: -say_of(offers)):
        task, node, _ = max(offers, key=lambda offer: (not _is_a_guess(inquiry, offer.node), offer.say))
        doubts = (say_of(offers) < _LEAST_SAY, _is_a_guess(inquiry, node))
        if all(doubts) or (items and (any(doubts) or not told.isdisjoint(node["lessons"]))):
            continue
        same = (offer.node for offer in offers if offer.node["advice"] == node["advice"])
        runs = [run for each in same for run in (each["failed"], each["successful"])]
        text = fill(node["advice"], task["text"], inquiry.query)
        items.append(inquiry.item("correction", node["id"], text, min(1, say_of(offers)), runs, node["speculative"]))
    return items[:_MOST]


def _carries_over(inquiry: Inquiry, voice: Voice, correction: Row) -> bool:
    """Another task's mistake, or a borrowed success, may differ only because the task did."""
    needs = inquiry.needs
    changes = [tool for tool in correction["tools"] if not only_looks(tool)]
    if changes and not (any(map(needs.is_sure_of, changes)) or (voice.fits and needs.is_close(voice.task))):
        return False
    suits = needs.topics.keys() >= set(correction["tools"])
    return (voice.fits and suits) if _is_a_guess(inquiry, correction) else (voice.fits or suits)


def _is_a_guess(inquiry: Inquiry, correction: Row) -> bool:
    """A refusal is a mistake whatever the task, so it does not rest on a borrowed success."""
    lessons = (inquiry.catalogue.lessons.get(item) for item in correction["lessons"])
    return bool(correction["speculative"]) and not any(each and each.kind == "refusal" for each in lessons)
