"""Choosing the items for one task from what its most similar tasks have taught. Each kind of item has a module."""

from emg_neo4j.guidance.selection.corrections import corrections_for
from emg_neo4j.guidance.selection.inquiry import Inquiry
from emg_neo4j.guidance.selection.lessons import lesson_item, lessons_for
from emg_neo4j.guidance.selection.strategies import routes_for, strategies_for, strategy_item
from emg_neo4j.guidance.selection.workflow import Way, way_for
from emg_neo4j.guidance.values import Item

__all__ = ["Inquiry", "items_for", "routes_for", "strategy_item", "way_for"]


def items_for(inquiry: Inquiry, way: Way | None, strategies: int) -> list[Item]:
    """In the order in which they earn their place in a tight budget."""
    workflows, shown = ([way.item], way.tools) if way else ([], frozenset())
    lessons = lessons_for(inquiry, shown)
    corrections = corrections_for(inquiry, {lesson.id for lesson in lessons})
    told = {*shown, *(inquiry.catalogue.lessons[lesson.id].topic for lesson in lessons)}
    advised = strategies_for(inquiry, told)[:strategies]
    ordered = [*workflows, *lessons[:3], *corrections[:1], *advised, *lessons[3:], *corrections[1:]]
    return [*_pinned(inquiry), *(item for item in ordered if not item.pinned or item.kind != "lesson")]


def _pinned(inquiry: Inquiry) -> list[Item]:
    catalogue, items = inquiry.catalogue, []
    for item in filter(catalogue.is_pinned, catalogue.overrides):
        if (lesson := catalogue.lessons.get(item)) and inquiry.permits(item, lesson.tools):
            items.append(lesson_item(inquiry, lesson, 1.0))
        elif inquiry.permits_strategy(item):
            items.append(strategy_item(inquiry, item, 1.0))
    return items
