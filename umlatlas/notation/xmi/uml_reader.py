"""UML 2 class models, as Papyrus, MagicDraw, StarUML and Enterprise Architect export them."""

from collections.abc import Iterator
from itertools import islice, product
from typing import TypeAlias, get_args

from lxml import etree

from umlatlas.notation.limits import MOST_PARTS, check_parts
from umlatlas.notation.members.multiplicity import from_bounds, stated_bounds
from umlatlas.notation.model import Class, ClassKind, ClassModel, Member, Relation, RelationKind, Visibility
from umlatlas.notation.names import DistinctNames

_Node: TypeAlias = etree._Element
_CLASS_KINDS: dict[str, ClassKind] = {
    "Class": "class",
    "AssociationClass": "class",
    "Interface": "interface",
    "Enumeration": "enum",
}
_CLIENT_KINDS: dict[str, RelationKind] = {
    "InterfaceRealization": "realization",
    "Realization": "realization",
    "Dependency": "dependency",
    "Usage": "dependency",
    "Abstraction": "dependency",
}
_AGGREGATIONS: dict[str, RelationKind] = {"shared": "aggregation", "composite": "composition"}
# Eclipse leaves the type out where the tag allows only one.
_IMPLIED_TYPES = {"generalization": "Generalization", "interfaceRealization": "InterfaceRealization"}


def read_uml(root: _Node) -> ClassModel:
    return _Document(root).model()


class _Document:
    def __init__(self, root: _Node) -> None:
        self._nodes = [node for node in root.iter("*") if not _xmi(node, "idref") and not node.get("href")]
        self._by_id = {name: node for node in self._nodes if (name := _xmi(node, "id"))}
        self._associations = [node for node in self._nodes if _type(node) in ("Association", "AssociationClass")]
        self._ends = {end for node in self._associations for end in self._ends_of(node)}
        names = DistinctNames()
        self._classes = {
            node: self._class(node, names.take(node.get("name")))
            for node in self._nodes
            if _type(node) in _CLASS_KINDS and node.get("name")
        }

    def model(self) -> ClassModel:
        # Each client of a dependency is joined to each supplier, so a short file can stand for very many lines.
        relations = list(islice((each for node in self._nodes for each in self._directed(node)), MOST_PARTS + 1))
        check_parts(len(relations))
        relations += filter(None, map(self._association, self._associations))
        return ClassModel(list(self._classes.values()), relations)

    def _linked(self, node: _Node, key: str) -> list[_Node]:
        """A link is an attribute that lists ids, or children that each name one."""
        ids = node.get(key, "").split()
        ids += [_xmi(child, "idref") or child.get("href", "").removeprefix("#") for child in node.findall(key)]
        return [self._by_id[name] for name in ids if name in self._by_id]

    def _names(self, node: _Node, *keys: str) -> list[str]:
        linked = dict.fromkeys(each for key in keys for each in self._linked(node, key))
        return [self._classes[each].name for each in linked if each in self._classes]

    def _type_name(self, node: _Node) -> str | None:
        for declared in self._linked(node, "type"):
            return declared.get("name") or None
        library = node.find("type[@href]")
        return None if library is None else library.get("href").rpartition("#")[2].rpartition("/")[2]

    def _class(self, node: _Node, name: str) -> Class:
        attributes = [each for each in node.iterchildren("ownedLiteral", "ownedAttribute") if each not in self._ends]
        return Class(
            name,
            _CLASS_KINDS[_type(node)],
            [self._member(each, each) for each in attributes],
            [self._operation(each) for each in node.findall("ownedOperation")],
            abstract=node.get("isAbstract") == "true" and _type(node) != "Interface",
        )

    def _member(self, node: _Node, typed: _Node | None) -> Member:
        member = Member(node.get("name", ""), default=_value(node, "defaultValue"))
        member.visibility = node.get("visibility") if node.get("visibility") in get_args(Visibility) else None
        member.static, member.abstract = node.get("isStatic") == "true", node.get("isAbstract") == "true"
        if typed is not None:
            member.type, multiplicity = self._type_name(typed), _multiplicity(typed)
            member.multiplicity = None if multiplicity == "1" else multiplicity
        return member

    def _operation(self, node: _Node) -> Member:
        member = self._member(node, node.find("ownedParameter[@direction='return']"))
        inputs = [each for each in node.findall("ownedParameter") if each.get("direction") != "return"]
        pairs = ((each.get("name"), self._type_name(each)) for each in inputs)
        member.parameters = ", ".join(" : ".join(filter(None, pair)) for pair in pairs)
        return member

    def _directed(self, node: _Node) -> Iterator[Relation]:
        owner = [self._classes[node.getparent()].name] if node.getparent() in self._classes else []
        if _type(node) == "Generalization":
            for child, parent in product(self._names(node, "specific") or owner, self._names(node, "general")):
                yield Relation("generalization", child, parent)
        elif kind := _CLIENT_KINDS.get(_type(node)):
            for ends in product(self._names(node, "client") or owner, self._names(node, "supplier", "contract")):
                yield Relation(kind, *ends, label=node.get("name") or None)

    def _ends_of(self, association: _Node) -> list[_Node]:
        return list(dict.fromkeys([*self._linked(association, "memberEnd"), *association.findall("ownedEnd")]))

    def _association(self, node: _Node) -> Relation | None:
        ends = self._ends_of(node)
        if len(ends) != 2 or not all(self._names(end, "type") for end in ends):
            return None
        navigable = {end for end in ends if end.getparent() is not node} | {*self._linked(node, "navigableOwnedEnd")}
        # UML marks the end at the part, though the diamond is drawn at the whole.
        source, target = sorted(ends, key=lambda end: (end.get("aggregation") in _AGGREGATIONS, end in navigable))
        return Relation(
            _AGGREGATIONS.get(target.get("aggregation"), "association"),
            self._names(source, "type")[0],
            self._names(target, "type")[0],
            _multiplicity(source),
            _multiplicity(target),
            source.get("name") or None,
            target.get("name") or None,
            node.get("name") or None,
            directed=navigable == {target},
        )


def _xmi(node: _Node, key: str) -> str:
    """Each version of XMI has a namespace of its own."""
    return next((value for name, value in node.items() if name.endswith(f"}}{key}")), "")


def _type(node: _Node) -> str:
    return _xmi(node, "type").rpartition(":")[2] or _IMPLIED_TYPES.get(node.tag, "")


def _value(node: _Node, key: str) -> str | None:
    child = node.find(key)
    return None if child is None else child.get("value")


def _multiplicity(node: _Node) -> str | None:
    """A bound that is left out is 1, but one that has no value is 0."""
    lower, upper = ("1" if node.find(key) is None else _value(node, key) or "0" for key in ("lowerValue", "upperValue"))
    if node.find("lowerValue") is node.find("upperValue") is None:
        return None
    return from_bounds(*stated_bounds(lower, upper))
