"""The graph models of each label. A model listed twice is drawn twice as often."""

from collections import Counter
from collections.abc import Callable

from ..words import Words
from . import (
    architecture,
    behaviour,
    behaviour_styles,
    class_styles,
    classifiers,
    flows,
    goals,
    instances,
    lookalikes,
    schemas,
    sketches,
    structure_styles,
)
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

# Models that only the built-in tool can draw, each with its weight against 1 for an entry of GRAPHS.
STYLED: dict[str, dict[Callable[[Words], Graph], float]] = {
    "class": {
        class_styles.domain_model: 0.8,
        class_styles.taxonomy: 0.8,
        class_styles.data_model: 0.6,
        class_styles.ecore: 0.45,
        class_styles.class_designer: 0.4,
        class_styles.doxygen: 0.2,
        class_styles.packaged_classes: 0.3,
        class_styles.analysis_classes: 0.2,
    },
    "object": {instances.informal_objects: 1.5, instances.referring_objects: 0.45},
    "profile": {class_styles.detailed_profile: 0.8},
    "component": {structure_styles.eclipse_components: 0.5, structure_styles.keyword_components: 0.25},
    "deployment": {structure_styles.eclipse_deployment: 0.3},
    "composite_structure": {structure_styles.component_with_parts: 2.5},
    "state_machine": {behaviour_styles.labelled_states: 0.8, behaviour_styles.state_cycle: 0.4},
    "communication": {instances.sparse_communication: 0.7, instances.arrowed_communication: 0.4},
    "activity": {
        behaviour_styles.guarded_activity: 1.3,
        behaviour_styles.short_activity: 1.2,
        behaviour_styles.pinned_activity: 0.7,
    },
    "flowchart": {behaviour_styles.rounded_flowchart: 1},
    "er": {schemas.relational: 2, schemas.merise: 1.5, schemas.keyed_tables: 2},
    "other_diagram": {sketches.archimate: 3, sketches.structs: 1.7, sketches.layers: 1.5, sketches.doodle: 1.2},
    "screenshot": {sketches.panels: 1},
}


def styled_graph(label: str, words: Words) -> Graph:
    weights = Counter(GRAPHS.get(label, ()))
    return words.dice.weighted({**weights, **STYLED.get(label, {})})(words)


def graph(label: str, words: Words) -> Graph:
    return words.dice.choice(GRAPHS[label])(words)
