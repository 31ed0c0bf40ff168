"""Model transformations learned from examples."""

from umlatlas.transform.learning import learn
from umlatlas.transform.storage import Report
from umlatlas.transform.transformation import Result, Transformation, load

__all__ = ["Report", "Result", "Transformation", "learn", "load"]
