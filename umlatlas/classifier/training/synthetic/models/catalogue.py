"""The graph models of each label. A model listed twice is drawn twice as often."""

from collections.abc import Callable

from ..words import Words
from . import architecture, behaviour, classifiers, flows, goals, lookalikes
from .graph import Graph

GRAPHS: dict[str, tuple[Callable[[Words], Graph], ...]] = {
    "class": (classifiers.classes,),
    "object": (classifiers.objects,),
    "profile": (classifiers.profile,),
    "package": (architecture.packages,),
    "component": (architecture.components,),
    "deployment": (architecture.deployment,),
    "composite_structure": (*[architecture.structured_classifier] * 4, architecture.collaboration),
    "use_case": (behaviour.use_cases,),
    "state_machine": (behaviour.state_machine,),
    "communication": (behaviour.communication,),
    "activity": (flows.activity,),
    "interaction_overview": (flows.interaction_overview,),
    "flowchart": (flows.flowchart,),
    "bpmn": (flows.bpmn,),
    "istar": (goals.istar,),
    "er": (classifiers.tables, classifiers.tables, lookalikes.chen),
    "other_diagram": (
        *[lookalikes.architecture] * 3,
        lookalikes.plain_boxes,
        lookalikes.memory_cells,
        lookalikes.data_flow,
        lookalikes.hierarchy,
        lookalikes.call_graph,
    ),
}


def graph(label: str, words: Words) -> Graph:
    return words.dice.choice(GRAPHS[label])(words)
