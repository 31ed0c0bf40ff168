"""A second opinion on an alignment, from the network that is being trained on it.

Often several sources would give the same output node, and the first alignment could only guess. The network has seen
order, filters and every other example, so its favourite among them is more likely to follow the rule.
"""

from functools import cache

from umlatlas.transform.pointer.alignment import Aligned
from umlatlas.transform.pointer.codebook import Codebook
from umlatlas.transform.pointer.decoding import Judge
from umlatlas.transform.pointer.network import Network
from umlatlas.transform.pointer.spelling import Target
from umlatlas.transform.pointer.steps import Scene, Siblings, Written


def realign(example: Aligned, codebook: Codebook, network: Network) -> None:
    """The example must have a lesson in this codebook, and still has one afterwards."""
    scene = Scene(example.graph, codebook)
    judge = Judge(network, scene)

    @cache
    def fits(target: Target, sources: tuple[int, ...]) -> bool:
        if target.token not in target.tokens_at(sources[0]):
            return False
        reached = [end for _, ends in scene.reach(target.token, sources) for end in ends] if target.children else []
        return all(any(fits(child, (end, *sources[:-1])) for end in reached) for child in target.children)

    def settle(target: Target, parent: Written) -> None:
        siblings = Siblings(scene, parent)
        for child in target.children:
            candidates = enumerate(siblings.candidates[1:], 1)
            among = [at for at, node in candidates if fits(child, (node, *parent.sources[:-1]))]
            child.source = siblings.candidates[judge.choose(siblings, among)[0] if len(among) > 1 else among[0]]
            written = siblings.add(child.source, child.token)
            if child.children:
                settle(child, written)

    settle(example.seats[0].target, scene.top)
