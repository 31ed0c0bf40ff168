"""Burgueño, Cabot and Gérard's architecture, to compare with: a tree-LSTM encoder, and a tree decoder with attention.

Trees are made binary, with a node's first child on the left and its next sibling on the right. Names are replaced by
their number in the input and restored afterwards. Nothing is copied: each label is a choice from one dictionary.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from lightning import LightningModule
from torch import Tensor, nn
from torch.nn import functional

from umlatlas.records import OnProgress, Progress
from umlatlas.transform.fitting import fit, seeded, weights_of
from umlatlas.transform.storage import Weights
from umlatlas.transform.trees import MOST_LEVELS, UNSPELLED, Guess, Nodes, Pair, Tree
from umlatlas.transform.vocabulary import Vocabulary, keyword

_WIDTH, _BATCH, _EPOCHS, _RATE = 64, 32, 30, 0.005
_NOTHING, _UNKNOWN = 0, 1


class _Binary(NamedTuple):
    """-1 is no child."""

    symbols: list[int]
    lefts: list[int]
    rights: list[int]


def _variables(source: Nodes, vocabulary: Vocabulary) -> dict[str, str]:
    names = dict.fromkeys(label for label in source.labels if label not in vocabulary.keywords)
    return {name: f"#{number}" for number, name in enumerate(names)}


def _canonical(nodes: Nodes, variables: dict[str, str]) -> list[str]:
    return [variables.get(label) or keyword(label) for label in nodes.labels]


def _binary(nodes: Nodes, variables: dict[str, str], numbers: dict[str, int]) -> _Binary:
    rights = [-1] * len(nodes)
    for children in nodes.children:
        for child, following in pairwise(children):
            rights[child] = following
    symbols = [numbers.get(each, _UNKNOWN) for each in _canonical(nodes, variables)]
    return _Binary(symbols, [children[0] if children else -1 for children in nodes.children], rights)


def _forest(trees: Sequence[_Binary]) -> tuple[Tensor, Tensor, Tensor]:
    """Symbols, children and roots. The last node stands for every missing child, so -1 still leads to it."""
    roots = torch.tensor([0] + [len(tree.symbols) for tree in trees]).cumsum(0)[:-1]
    children = [torch.tensor([tree.lefts, tree.rights]).T for tree in trees]
    moved = [torch.where(each < 0, each, each + root) for each, root in zip(children, roots, strict=True)]
    symbols = torch.tensor([symbol for tree in trees for symbol in tree.symbols] + [_NOTHING])
    return symbols, torch.cat([*moved, torch.tensor([[-1, -1]])]), roots


class _Level(NamedTuple):
    """The decoder's states at one depth, in the order of their examples."""

    hidden: Tensor
    memory: Tensor
    examples: Tensor


class _Network(LightningModule):
    def __init__(self, symbols: int) -> None:
        super().__init__()
        self.input_embedding, self.output_embedding = nn.Embedding(symbols, _WIDTH), nn.Embedding(symbols, _WIDTH)
        self.gates = nn.Linear(3 * _WIDTH, 5 * _WIDTH)
        self.query, self.attended = nn.Linear(_WIDTH, _WIDTH, bias=False), nn.Linear(2 * _WIDTH, _WIDTH)
        self.extraction = nn.Linear(_WIDTH, symbols)
        self.sides = nn.ModuleList(nn.LSTMCell(2 * _WIDTH, _WIDTH) for _ in ("left", "right"))

    def encode(self, trees: Sequence[_Binary]) -> tuple[Tensor, Tensor, _Level]:
        """Every node's state with a row for each tree, which of those are padding, and the roots' states."""
        symbols, children, roots = _forest(trees)
        levels = [roots]
        while len(below := (found := children[levels[-1]].flatten())[found >= 0]):
            levels.append(below)
        states = torch.zeros(len(symbols), 2 * _WIDTH)
        for nodes in reversed(levels):
            hidden, memory = states[children[nodes]].chunk(2, -1)
            inputs = torch.cat([self.input_embedding(symbols[nodes]), hidden.flatten(1)], 1)
            new, admit, show, keep_left, keep_right = self.gates(inputs).chunk(5, 1)
            cell = admit.sigmoid() * new.tanh() + (keep_left + 1).sigmoid() * memory[:, 0]
            cell = cell + (keep_right + 1).sigmoid() * memory[:, 1]
            states = states.index_copy(0, nodes, torch.cat([show.sigmoid() * cell.tanh(), cell], 1))
        sizes = [len(tree.symbols) for tree in trees]
        encoded = nn.utils.rnn.pad_sequence(list(torch.split(states[:-1, :_WIDTH], sizes)), batch_first=True)
        padding = torch.arange(max(sizes)) >= torch.tensor(sizes)[:, None]
        return encoded, padding, _Level(states[roots, :_WIDTH], states[roots, _WIDTH:], torch.arange(len(trees)))

    def attend(self, level: _Level, encoded: Tensor, padding: Tensor) -> Tensor:
        places = torch.arange(len(level.examples)) - torch.searchsorted(level.examples, level.examples)
        queries = torch.zeros(len(encoded), int(places.max()) + 1, _WIDTH)
        queries = queries.index_put((level.examples, places), self.query(level.hidden))
        attention = (queries @ encoded.mT).masked_fill(padding[:, None], -torch.inf).softmax(-1)
        return torch.tanh(self.attended(torch.cat([(attention @ encoded)[level.examples, places], level.hidden], 1)))

    def descend(self, level: _Level, attended: Tensor, symbols: Tensor) -> _Level:
        """The left and then the right child of each node that is something."""
        real = symbols != _NOTHING
        inputs = torch.cat([self.output_embedding(symbols), attended], 1)[real]
        sides = [cell(inputs, (level.hidden[real], level.memory[real])) for cell in self.sides]
        hidden, memory = (torch.stack(each, 1).flatten(0, 1) for each in zip(*sides, strict=True))
        return _Level(hidden, memory, level.examples[real].repeat_interleave(2))

    def training_step(self, pairs: list[tuple[_Binary, _Binary]]) -> Tensor:
        encoded, padding, level = self.encode([source for source, _ in pairs])
        symbols, children, nodes = _forest([result for _, result in pairs])
        states, wanted = [], []
        while len(nodes):
            states.append(self.attend(level, encoded, padding))
            wanted.append(symbols[nodes])
            level, nodes = self.descend(level, states[-1], wanted[-1]), children[nodes[nodes >= 0]].flatten()
        return functional.cross_entropy(self.extraction(torch.cat(states)), torch.cat(wanted))

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.Adam(self.parameters(), _RATE)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, self.trainer.max_steps + 1, pct_start=0.1)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def learn_tree_lstm(
    pairs: Sequence[Pair], vocabulary: Vocabulary, seed: int, on_progress: OnProgress
) -> tuple[tuple[str, ...], Weights]:
    flat = [(nodes := Nodes(source), Nodes(result), _variables(nodes, vocabulary)) for source, result in pairs]
    counts = Counter(each for a, b, names in flat for each in {*_canonical(a, names), *_canonical(b, names)})
    symbols = ("nothing", "unknown", *sorted(each for each, count in counts.items() if count > 1))
    numbers = {symbol: number for number, symbol in enumerate(symbols)}
    examples = [(_binary(source, names, numbers), _binary(result, names, numbers)) for source, result, names in flat]

    def batches() -> Iterator[list[tuple[_Binary, _Binary]]]:
        for epoch in range(_EPOCHS):
            on_progress(Progress(found=_EPOCHS, done=epoch, step="Training"))
            for chosen in torch.split(torch.randperm(len(examples)), _BATCH):
                yield [examples[at] for at in chosen.tolist()]

    with seeded(seed):
        fit(network := _Network(len(symbols)), batches(), _EPOCHS * -(-len(examples) // _BATCH))
    return symbols, weights_of(network)


class TreeLstm:
    def __init__(self, vocabulary: Vocabulary, symbols: tuple[str, ...], weights: Weights) -> None:
        """Raises ValueError if the weights are not for these symbols."""
        self._vocabulary, self._symbols, self._network = vocabulary, symbols, _Network(len(symbols))
        self._numbers = {symbol: number for number, symbol in enumerate(symbols)}
        try:
            self._network.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
        except RuntimeError as error:
            raise ValueError(error) from error

    def guess(self, tree: Tree, most_nodes: int) -> Guess:
        variables = _variables(nodes := Nodes(tree), self._vocabulary)
        names = {variable: name for name, variable in variables.items()}
        with torch.no_grad():
            symbols, confidence = self._decode(_binary(nodes, variables, self._numbers), most_nodes)
        # The nodes came level by level, so the children of the nth that is something are at 2n + 1 and 2n + 2.
        lefts = {at: 2 * n + 1 for n, at in enumerate(at for at, symbol in enumerate(symbols) if symbol != _NOTHING)}

        def restored(at: int, depth: int) -> tuple[Tree, ...]:
            siblings = []
            while at in lefts and depth < MOST_LEVELS:
                symbol = self._symbols[symbols[at]]
                label = symbol[1:] if symbol.startswith(keyword("")) else names.get(symbol, UNSPELLED)
                siblings.append(Tree(label, restored(lefts[at], depth + 1)))
                at = lefts[at] + 1
            return tuple(siblings)

        return Guess((*restored(0, 0), Tree(UNSPELLED))[0], confidence)

    def _decode(self, source: _Binary, most_nodes: int) -> tuple[list[int], float]:
        encoded, padding, level = self._network.encode([source])
        symbols, confidence = list[int](), 1.0
        while len(level.examples):
            if len(symbols) > 2 * most_nodes:
                return symbols, 0
            attended = self._network.attend(level, encoded, padding)
            chances, chosen = self._network.extraction(attended).softmax(1).max(1)
            symbols += chosen.tolist()
            confidence = min(confidence, float(chances.min()))
            level = self._network.descend(level, attended, chosen)
        return symbols, confidence
