"""Which components a change request will touch."""

from umlatlas.impact.changes import Change, read_requests
from umlatlas.impact.evaluation import Evaluation, Measures, evaluate
from umlatlas.impact.history import read_history
from umlatlas.impact.learning import learn
from umlatlas.impact.model import ImpactModel, Prediction, Reason
from umlatlas.impact.plotting import plot

__all__ = [
    "Change",
    "Evaluation",
    "ImpactModel",
    "Measures",
    "Prediction",
    "Reason",
    "evaluate",
    "learn",
    "plot",
    "read_history",
    "read_requests",
]
