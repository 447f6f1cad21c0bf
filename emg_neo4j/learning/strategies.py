"""The stage that maps runs onto paths and induces strategies."""

from emg_neo4j.learning.learner import Learner
from emg_neo4j.strategies import StrategySettings


def induce_strategies(learner: Learner, settings: StrategySettings) -> None:
    for batch in learner.batches("path", "Mapping paths", 500):
        learner.write(lambda _: None, batch)
