"""Goal models in the formats of iStar tools."""

from umlatlas.notation.istar.istarml import as_istarml
from umlatlas.notation.istar.pistar import as_pistar

__all__ = ["as_istarml", "as_pistar"]
