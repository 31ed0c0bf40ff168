"""From pairs to a trained pointer network."""

from collections.abc import Sequence
from typing import NamedTuple

from umlatlas.errors import AtlasError
from umlatlas.records import OnProgress, Progress
from umlatlas.transform.pointer.alignment import Aligned, alignments
from umlatlas.transform.pointer.codebook import Codebook, learn_codebook
from umlatlas.transform.pointer.graph import Graph
from umlatlas.transform.pointer.lessons import Lesson, lesson
from umlatlas.transform.pointer.network import Network
from umlatlas.transform.pointer.realignment import realign
from umlatlas.transform.pointer.routes import LARGEST_TO_EXPLORE
from umlatlas.transform.pointer.spelling import spell_outputs
from umlatlas.transform.pointer.training import train
from umlatlas.transform.storage import Weights
from umlatlas.transform.trees import Pair
from umlatlas.transform.vocabulary import Vocabulary

_ENOUGH = 0.985
_FIRST_CYCLES, _LATER_CYCLES = 10, 4


class _Attempt(NamedTuple):
    codebook: Codebook
    weights: Weights
    learned: float


def learn_pointer(
    pairs: Sequence[Pair], vocabulary: Vocabulary, seed: int, on_progress: OnProgress
) -> tuple[Codebook, Weights]:
    """The likeliest alignment is not always one that can be learned. If it is not, the others are tried."""
    graphs = [Graph(source, vocabulary) for source, _ in pairs]
    attempts: list[_Attempt] = []
    for aligned in alignments(graphs, spell_outputs(graphs, [result for _, result in pairs]), on_progress):
        if attempt := _attempt(aligned, _LATER_CYCLES if attempts else _FIRST_CYCLES, seed, on_progress):
            attempts.append(attempt)
            if attempt.learned >= _ENOUGH * len(pairs):
                break
    if not attempts:
        raise AtlasError(
            f"No output could be traced to its input. Add some small pairs, of under {LARGEST_TO_EXPLORE} input nodes."
        )
    best = max(attempts, key=lambda each: each.learned)
    return best.codebook, best.weights


def _attempt(aligned: list[Aligned], cycles: int, seed: int, on_progress: OnProgress) -> _Attempt | None:
    codebook, examples, lessons = learn_codebook(aligned), [], []
    for number, example in enumerate(aligned):
        on_progress(Progress(found=len(aligned), done=number, step="Preparing the pairs"))
        if found := lesson(example, codebook):
            examples.append(example)
            lessons.append(found)

    def revise(number: int, network: Network) -> Lesson:
        realign(examples[number], codebook, network)
        return lesson(examples[number], codebook) or lessons[number]

    return _Attempt(codebook, *train(codebook, lessons, revise, cycles, seed, on_progress)) if lessons else None
