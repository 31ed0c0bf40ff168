"""The network can only learn a transformation whose output nodes have been traced to the right input nodes."""

from collections import defaultdict

import pytest

from benchmarks import transform_cases as cases
from umlatlas.records import unwatched
from umlatlas.transform.pointer.alignment import alignments
from umlatlas.transform.pointer.graph import Graph
from umlatlas.transform.pointer.spelling import spell_outputs
from umlatlas.transform.reading import parse_pair
from umlatlas.transform.trees import Nodes
from umlatlas.transform.vocabulary import learn_vocabulary


@pytest.mark.parametrize(
    ("case", "sources"),
    [
        (cases.stack_code, {"=Load": "Var", "=add": "Plus", "=mul": "Times", "=sub": "Minus"}),
        (cases.petri_net, {"=Place": "State", "=Step": "Transition", "=Arc": "Transition"}),
    ],
)
def test_output_nodes_are_traced_to_their_elements(case, sources):
    inputs, outputs = zip(*map(parse_pair, cases.pairs(case, 20, 5, 12, seed=1)), strict=True)
    vocabulary = learn_vocabulary([Nodes(each) for each in inputs])
    graphs = [Graph(each, vocabulary) for each in inputs]
    found = defaultdict(set)
    for example in next(alignments(graphs, spell_outputs(graphs, outputs), unwatched)):
        for seat in example.seats:
            found[seat.target.token].add(example.graph.labels[seat.target.source])
    assert {token: found[token] for token in sources} == {token: {label} for token, label in sources.items()}
