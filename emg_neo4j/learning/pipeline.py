"""The stages of learning, in order."""

from pydantic import Field

from emg_neo4j.graph.actions import NORMALIZATION_VERSION
from emg_neo4j.learning.learner import Learner
from emg_neo4j.learning.lessons import learn_topics
from emg_neo4j.learning.links import drop_empty_tasks, embed_tasks, find_template, link_tasks
from emg_neo4j.learning.rebuilding import start_afresh
from emg_neo4j.learning.strategies import induce_strategies
from emg_neo4j.learning.studies import study_tasks
from emg_neo4j.learning.workflows import outline_tasks, share_workflows
from emg_neo4j.strategies import StrategySettings
from emg_neo4j.trajectory import Frozen


class LearnReport(Frozen):
    """What one `learn` wrote. With nothing new to learn, every count is 0."""

    tasks: int = Field(default=0, title="Tasks That Changed")
    corrections: int = Field(default=0, title="Corrections Written")
    speculative: int = Field(default=0, title="Of Them, Speculative")
    workflows: int = Field(default=0, title="Tasks Given A Workflow")
    lessons: int = Field(default=0, title="Lessons Written")
    strategies: int = Field(default=0, title="Strategies Written")
    skipped: dict[str, int] = Field(default_factory=dict, title="Runs Skipped, By Reason")


def learn(learner: Learner, settings: StrategySettings, *, exact: bool = False) -> LearnReport:
    if learner.state.rebuilding or learner.state.normalization < NORMALIZATION_VERSION:
        start_afresh(learner)
    while True:
        outline_tasks(learner)
        find_template(learner)
        embed_tasks(learner)
        link_tasks(learner)
        share_workflows(learner)
        study_tasks(learner, exact)
        learn_topics(learner)
        induce_strategies(learner, settings)
        # Without the dropped tasks, the template may be another.
        if not drop_empty_tasks(learner):
            return LearnReport(**learner.counts, skipped=dict(sorted((+learner.skipped).items())))
