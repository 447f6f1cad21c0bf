"""Whether the memory helps on a user's own logs, measured on tasks that it has not learned from."""

from emg_neo4j.evaluation.figures import Evaluation, Figure, evaluate
from emg_neo4j.evaluation.folds import Fold, folds_of, opening_of, replay

__all__ = ["Evaluation", "Figure", "Fold", "evaluate", "folds_of", "opening_of", "replay"]
