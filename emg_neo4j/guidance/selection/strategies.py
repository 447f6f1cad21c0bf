"""The strategies that are likelier to help a task than no guidance is."""

from dataclasses import replace
from functools import cache

from emg_neo4j.guidance.selection.inquiry import Inquiry
from emg_neo4j.guidance.selection.needs import Needs
from emg_neo4j.guidance.values import Item
from emg_neo4j.store.database import Row
from emg_neo4j.strategies.weights import NO_GUIDANCE, Route, probabilities, raised, routes_of


def strategies_for(inquiry: Inquiry, told: set[str]) -> list[Item]:
    """The likeliest first. One about an action that other items have `told` of needs rewards to speak for it."""
    routes, nodes = routes_for(inquiry), inquiry.catalogue.strategies
    chances = probabilities(routes)
    nothing = chances.pop(NO_GUIDANCE)
    rewarded = raised(routes, routes_for(replace(inquiry, weights={}))) if inquiry.weights else ()
    ranked = sorted(chances, key=lambda item: (-round(chances[item], 9), -nodes[item]["confidence"], item))
    likely = [item for item in ranked if chances[item] > nothing]
    needs = inquiry.needs
    suited = [item for item in likely if item in rewarded or _suits(nodes[item], needs)]
    news = [item for item in suited if item in rewarded or nodes[item].get("topic") not in told]
    # With none served, feedback could never find one that helps.
    at_least = suited or ([] if needs.ends else likely)
    return [strategy_item(inquiry, item, chances[item]) for item in news or at_least[:1]]


def routes_for(inquiry: Inquiry) -> list[Route]:
    """The ways from the related tasks to the strategies that may be served."""
    permits = cache(inquiry.permits_strategy)
    return [
        route
        for task, score in inquiry.related
        for route in routes_of(task["id"], score, task["routes"], inquiry.weights)
        if permits(route.strategy)
    ]


def strategy_item(inquiry: Inquiry, strategy: str, probability: float) -> Item:
    node = inquiry.catalogue.strategies[strategy]
    item = inquiry.item("strategy", strategy, node["text"], probability, node["supporting"], node["speculative"])
    return item.model_copy(update={"probability": probability, "score": probability})


def _suits(strategy: Row, needs: Needs) -> bool:
    topic = strategy.get("topic")
    is_needless = topic and strategy["if_needed"] and needs.voices and topic not in needs.topics
    return not is_needless and (needs.unwanted | needs.doubtful).isdisjoint(strategy["tools"])
