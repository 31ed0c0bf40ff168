"""A goal model's links, sorted into whole dependencies, the other links that iStar allows, and the rest."""

from collections import defaultdict
from dataclasses import dataclass

from umlatlas.notation.model import Element, GoalModel, Link
from umlatlas.notation.names import one_line

ACTOR_LINKS = ("is_a", "participates_in")
CONTRIBUTIONS = ("make", "help", "hurt", "break")


@dataclass
class Dependency:
    dependum: Element
    from_dependers: list[Link]
    to_dependees: list[Link]


@dataclass
class SortedLinks:
    dependencies: list[Dependency]
    others: list[Link]
    strays: list[Link]
    """What a misreading leaves, such as half of a dependency."""


def sorted_links(model: GoalModel) -> SortedLinks:
    dependencies = _dependencies(model)
    whole = {id(link) for each in dependencies for link in (*each.from_dependers, *each.to_dependees)}
    actors = {actor.id for actor in model.actors}
    found = SortedLinks(dependencies, [], [])
    for link in model.links:
        fits = all((end in actors) == (link.kind in ACTOR_LINKS) for end in (link.source, link.target))
        if id(link) not in whole:
            (found.others if fits and link.kind != "dependency" else found.strays).append(link)
    return found


def names_by_id(model: GoalModel) -> dict[str, str]:
    return {actor.id: actor.name for actor in model.actors} | {each.id: each.name for each in model.elements}


def stray_note(strays: list[Link], model: GoalModel) -> str:
    names = names_by_id(model)
    listed = "; ".join(f"{link.kind} from {names[link.source]} to {names[link.target]}" for link in strays)
    return one_line(f"These links were read, but this format cannot hold them: {listed}.")


def _dependencies(model: GoalModel) -> list[Dependency]:
    incoming, outgoing = defaultdict[str, list[Link]](list), defaultdict[str, list[Link]](list)
    for link in model.links:
        if link.kind == "dependency" and link.source != link.target:
            incoming[link.target].append(link)
            outgoing[link.source].append(link)
    ends = {
        each.id: {*(link.source for link in incoming[each.id]), *(link.target for link in outgoing[each.id])}
        for each in model.elements
    }
    between = {each.id: each for each in model.elements if incoming[each.id] and outgoing[each.id]}
    # An element that is both dependee and depender also has links in and out, but it lies next to dependums.
    likeliest_first = sorted(between, key=lambda name: (between[name].actor is not None, ends[name] <= between.keys()))
    found: dict[str, Dependency] = {}
    for name in likeliest_first:
        if not ends[name] & found.keys():
            found[name] = Dependency(between[name], incoming[name], outgoing[name])
    return list(found.values())
