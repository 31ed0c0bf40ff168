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
from umlatlas.transform.pointer.training import Course, train
from umlatlas.transform.storage import Weights
from umlatlas.transform.trees import Pair
from umlatlas.transform.vocabulary import Vocabulary

_ENOUGH = 0.985
_MOST_CYCLES, _MOST_CYCLES_IN_ALL = 10, 18


class _Attempt(NamedTuple):
    learned: float
    codebook: Codebook
    weights: Weights


def learn_pointer(
    pairs: Sequence[Pair], vocabulary: Vocabulary, seed: int, on_progress: OnProgress
) -> tuple[Codebook, Weights]:
    """The likeliest alignment is not always one that can be learned. If it is not, others are tried."""
    graphs = [Graph(source, vocabulary) for source, _ in pairs]
    targets = spell_outputs(graphs, [result for _, result in pairs])
    attempts, cycles_left = [], _MOST_CYCLES_IN_ALL
    for aligned in alignments(graphs, targets, on_progress):
        if not (course := _course(aligned, on_progress)).lessons:
            continue
        weights, learned, cycles = train(course, min(cycles_left, _MOST_CYCLES), seed, on_progress)
        attempts.append(_Attempt(learned, course.codebook, weights))
        cycles_left -= cycles
        if learned >= _ENOUGH * len(pairs) or cycles_left < 2:
            break
    if not attempts:
        raise AtlasError(
            f"No output could be traced to its input. Add some small pairs, of under {LARGEST_TO_EXPLORE} input nodes."
        )
    best = max(attempts, key=lambda each: each.learned)
    return best.codebook, best.weights


def _course(aligned: list[Aligned], on_progress: OnProgress) -> Course:
    codebook, examples, lessons = learn_codebook(aligned), [], []
    for number, example in enumerate(aligned):
        on_progress(Progress(found=len(aligned), done=number, step="Preparing the pairs"))
        if found := lesson(example, codebook):
            examples.append(example)
            lessons.append(found)

    def revise(number: int, network: Network) -> Lesson:
        realign(examples[number], codebook, network)
        return lesson(examples[number], codebook) or lessons[number]

    return Course(codebook, lessons, revise)
