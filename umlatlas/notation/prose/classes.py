"""A class model in words: an overview, then a section for each class."""

from collections import Counter

from umlatlas.notation.model import Class, ClassModel, Member, Relation, RelationKind
from umlatlas.notation.prose.description import Description, Doubts, Origin, Section, shortened
from umlatlas.notation.prose.english import capitalised, counted, how_many, listed, with_article

# What a relation's source does to its target, and its target to its source.
_VERBS: dict[RelationKind, tuple[str, str]] = {
    "generalization": ("is a kind of", "has the subclass"),
    "realization": ("implements", "is implemented by"),
    "composition": ("is made of", "is part of"),
    "aggregation": ("has", "belongs to"),
    "association": ("is associated with", "is associated with"),
    "dependency": ("depends on", "is used by"),
}
_DIRECTED_VERBS = "refers to", "is referred to by"
_BETWEEN_INSTANCES = "composition", "aggregation", "association"
_KIND_ORDER = list(_VERBS)

_Ends = dict[str, list[tuple[Relation, bool]]]
"""For each class, its relations, and whether it is their source."""


def describe_classes(model: ClassModel, origin: Origin) -> Description:
    doubts = Doubts(origin)
    ends: _Ends = {each.name: [] for each in model.classes}
    for relation in sorted(model.relations, key=lambda relation: _KIND_ORDER.index(relation.kind)):
        ends[relation.source].append((relation, True))
        if relation.target != relation.source:
            ends[relation.target].append((relation, False))
    busiest_first = sorted(model.classes, key=lambda each: -len(ends[each.name]))
    ordered = _in_reading_order(busiest_first, ends)
    kinds = Counter(_kind(each) for each in model.classes)
    contents = listed(
        [*(counted(count, kind) for kind, count in kinds.items()), counted(len(model.relations), "relation")]
    )
    overview = [f"The diagram has {contents}."]
    if ordered:
        overview.append(f"The sections that follow describe {listed([_name(each.name) for each in ordered])}.")
    sections = [Section("Overview", overview), *(_section(each, ends[each.name], doubts) for each in ordered)]
    main = [shortened(_name(each.name)) for each in busiest_first[:3]]
    if len(model.classes) > len(main):
        main.append(counted(len(model.classes) - len(main), "other class"))
    return doubts.description(f"Class diagram of {listed(main) or 'no classes'}.", sections)


def _in_reading_order(busiest_first: list[Class], ends: _Ends) -> list[Class]:
    """From the busiest class outwards, so that each has been mentioned before its section comes."""
    by_name = {each.name: each for each in busiest_first}
    seen: dict[str, None] = {}
    for start in by_name:
        waiting = [] if start in seen else [start]
        seen[start] = None
        for name in waiting:
            for relation, is_source in ends[name]:
                if (other := relation.target if is_source else relation.source) not in seen:
                    seen[other] = None
                    waiting.append(other)
    return [by_name[name] for name in seen]


def _name(name: str) -> str:
    return name or "unnamed class"


def _kind(found: Class) -> str:
    if found.kind == "class":
        return "abstract class" if found.abstract else "class"
    return "enumeration" if found.kind == "enum" else "interface"


def _section(found: Class, ends: list[tuple[Relation, bool]], doubts: Doubts) -> Section:
    name, kind = _name(found.name), _kind(found)
    attribute = "value" if found.kind == "enum" else "attribute"
    compartments = {attribute: found.attributes, "operation": found.operations}
    members = listed([counted(len(each), noun) for noun, each in compartments.items() if each])
    opening = doubts.mark(f"{name} is {with_article(kind)}", found.confidence, f"The {kind} {name}")
    opening += f", marked {listed(found.stereotypes)}" if found.stereotypes else ""
    items = [f"{opening}, with {members}." if members else f"{opening}."]
    for relation, is_source in sorted(ends, key=lambda end: not end[1]):
        part = f"The {relation.kind} between {_name(relation.source)} and {_name(relation.target)}"
        items.append(f"{doubts.mark(_relation(relation, is_source), relation.confidence, part)}.")
    for noun, each in compartments.items():
        for member in each:
            part = f"The {noun} {member.name} of {name}"
            items.append(f"{doubts.mark(_member(member, noun), member.confidence, part)}.")
    return Section(f"{capitalised(kind)} {name}", items)


def _relation(relation: Relation, is_source: bool) -> str:
    source = _name(relation.source), relation.source_multiplicity, relation.source_role
    target = _name(relation.target), relation.target_multiplicity, relation.target_role
    (subject, own_multiplicity, _), (other, multiplicity, role) = (source, target) if is_source else (target, source)
    is_directed = relation.kind == "association" and relation.directed
    verb = (_DIRECTED_VERBS if is_directed else _VERBS[relation.kind])[not is_source]
    if relation.kind in _BETWEEN_INSTANCES or (relation.kind == "generalization" and is_source):
        subject = capitalised(with_article(subject))
    words = f"{subject} {verb} {how_many(multiplicity, other)}"
    words += f", in the role {role}" if role else ""
    if relation.source == relation.target and own_multiplicity:
        words += f", with {how_many(own_multiplicity, other)} at the other end"
    return f"{words}; the line is labelled “{relation.label.strip('«»')}”" if relation.label else words


def _member(member: Member, noun: str) -> str:
    qualities = [member.visibility or "", "static" * member.static, "abstract" * member.abstract]
    words = [capitalised(" ".join(filter(None, [*qualities, noun, member.name])))]
    if member.parameters:
        words.append(f"which takes {member.parameters}")
    if member.type and member.type != "void":
        words.append(f"{'returning' if noun == 'operation' else 'of type'} {member.type}")
    if member.multiplicity:
        words.append(f"with {how_many(member.multiplicity, 'value')}")
    if member.default:
        words.append(f"{'equal to' if noun == 'value' else 'by default'} {member.default}")
    return ", ".join(words)
