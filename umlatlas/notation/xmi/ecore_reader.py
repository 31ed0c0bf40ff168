"""Ecore packages, whether umlatlas or Eclipse wrote them."""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeAlias, get_args

from lxml import etree

from umlatlas.notation.limits import LONGEST_TEXT
from umlatlas.notation.members.multiplicity import bounds, from_bounds, stated_bounds
from umlatlas.notation.model import Class, ClassKind, ClassModel, Member, Relation, RelationKind, Visibility
from umlatlas.notation.names import DistinctNames
from umlatlas.notation.xmi.ecore import (
    BUILT_IN_TYPES,
    DETAILS,
    ECORE,
    OPERATION,
    RELATION,
    RELATION_TEXTS,
    XMI,
    XSI_TYPE,
    identifier,
    inheritance_kind,
)

_Node: TypeAlias = etree._Element
_TYPE_NAMES = {built_in: name for name, built_in in BUILT_IN_TYPES.items()}


def read_ecore(packages: list[_Node]) -> ClassModel:
    return _Packages(packages).model()


class _Packages:
    def __init__(self, packages: list[_Node]) -> None:
        self._addressed: dict[str, _Node] = {}
        self._name_of = cache(_name)
        for number, package in enumerate(packages):
            self._index(package, f"/{number or ''}")
        names = DistinctNames()
        nodes = (node for package in packages for node in package.iter("eClassifiers"))
        self._classes = {
            node: self._class(node, names.take(_name(node))) for node in nodes if _kind(node) in ("EClass", "EEnum")
        }

    def model(self) -> ClassModel:
        paired: set[_Node] = set()
        relations: list[Relation] = []
        for node in self._classes:
            relations += self._inherited_and_annotated(node)
            for reference in _features(node, "EReference"):
                relations += self._referred(reference, paired)
        return ClassModel(list(self._classes.values()), relations)

    def _index(self, node: _Node, path: str) -> None:
        self._addressed[path] = self._addressed[node.get(f"{{{XMI}}}id") or path] = node
        for child in node.iterchildren("eClassifiers", "eSubpackages", "eStructuralFeatures"):
            if len(path) <= LONGEST_TEXT:
                self._index(child, f"{path}/{child.get('name')}")

    def _resolve(self, address: str) -> _Node | None:
        """None for what lies in another file."""
        file, _, path = address.rpartition("#")
        return None if file else self._addressed.get(f"/{path[2:]}" if path.startswith("/0/") else path)

    def _type_name(self, node: _Node) -> str | None:
        address = next(iter(_addresses(node, "eType", "eGenericType")), "")
        if (declared := self._resolve(address)) is not None:
            return self._name_of(declared)
        name = address.rpartition("/")[2] or None
        return _TYPE_NAMES.get(name, name) if name and address.startswith(ECORE) else name

    def _class(self, node: _Node, name: str) -> Class:
        kind: ClassKind = "enum" if _kind(node) == "EEnum" else "interface" if _is(node, "interface") else "class"
        details = _details(node)
        found = Class(name, kind, abstract="abstract" in details or (kind == "class" and _is(node, "abstract")))
        found.stereotypes = [word for word in details.get("stereotypes", "").split(", ") if word]
        found.attributes = [self._member(each) for each in (*node.findall("eLiterals"), *_features(node, "EAttribute"))]
        # A reference to a class in another file has no box to end at.
        found.attributes += [self._member(each) for each in _features(node, "EReference") if self._target(each) is None]
        found.operations = [self._operation(each) for each in node.findall("eOperations")]
        for _, each in _annotations(node, OPERATION):
            found.operations.append(_with_details(Member(each.get("name", ""), parameters=""), each))
            found.operations[-1].multiplicity = each.get("multiplicity")
        return found

    def _member(self, node: _Node) -> Member:
        member = Member(_name(node), type=self._type_name(node), default=node.get("defaultValueLiteral"))
        member.multiplicity = _multiplicity(node, unsaid=None)
        return _with_details(member, _details(node))

    def _operation(self, node: _Node) -> Member:
        member = self._member(node)
        if member.parameters is None:
            pairs = ((_name(each), self._type_name(each)) for each in node.findall("eParameters"))
            member.parameters = ", ".join(" : ".join(filter(None, pair)) for pair in pairs)
        return member

    def _target(self, reference: _Node) -> _Node | None:
        return self._resolve(next(iter(_addresses(reference, "eType", "eGenericType")), ""))

    def _inherited_and_annotated(self, node: _Node) -> Iterator[Relation]:
        child = self._classes[node]
        explained = set()
        for annotation, details in _annotations(node, RELATION):
            if target := self._classes.get(self._resolve(annotation.get("references", ""))):
                explained |= {target.name} if "supertype" in details else set()
                yield _relation(details, child.name, target.name, "dependency")
        for address in _addresses(node, "eSuperTypes", "eGenericSuperTypes"):
            if (parent := self._classes.get(self._resolve(address))) and parent.name not in explained:
                yield Relation(inheritance_kind(child.kind, parent.kind), child.name, parent.name)

    def _referred(self, reference: _Node, paired: set[_Node]) -> Iterator[Relation]:
        """Two references that are each other's opposite make one relation."""
        target = self._classes.get(self._target(reference))
        opposite = self._resolve(next(iter(_addresses(reference, "eOpposite")), ""))
        if target is None or reference in paired or (opposite is not None and _leads(opposite) > _leads(reference)):
            return
        relation = _relation(_details(reference), self._classes[reference.getparent()].name, target.name, "association")
        if _is(reference, "containment") or relation.kind == "composition":
            relation.kind = "composition" if _is(reference, "containment") else "association"
        relation.target_role, relation.target_multiplicity = _end(reference)
        relation.directed = opposite is None
        if opposite is not None:
            relation.source_role, relation.source_multiplicity = _end(opposite)
            paired.add(opposite)
        yield relation


def _kind(node: _Node) -> str:
    return str(node.get(XSI_TYPE) or node.get(f"{{{XMI}}}type", "")).rpartition(":")[2]


def _is(node: _Node, flag: str) -> bool:
    return bool(node.get(flag) == "true")


def _features(node: _Node, kind: str) -> list[_Node]:
    return [each for each in node.findall("eStructuralFeatures") if _kind(each) == kind]


def _addresses(node: _Node, key: str, generic_key: str | None = None) -> list[str]:
    """In an attribute, an address may follow the name of its metaclass."""
    spelled = [node.get(key, ""), *(each.get("href", "") for each in node.findall(key))]
    if generic_key:
        spelled += [each.get("eClassifier", "") for each in node.findall(generic_key)]
    return [word for word in " ".join(spelled).split() if "#" in word or ":" not in word]


def _annotations(node: _Node, source: str) -> list[tuple[_Node, dict[str, str]]]:
    return [
        (annotation, {each.get("key"): each.get("value", "") for each in annotation.findall("details")})
        for annotation in node.findall(f"eAnnotations[@source='{source}']")
    ]


def _details(node: _Node) -> dict[str, str]:
    return {key: value for _, details in _annotations(node, DETAILS) for key, value in details.items()}


def _name(node: _Node) -> str:
    """As the diagram spelled it, unless it has since been renamed in an editor."""
    name: str = node.get("name", "")
    spelled = _details(node).get("name", name)
    return spelled if identifier(spelled) in (name, name.rstrip("0123456789").removesuffix("_")) else name


def _multiplicity(node: _Node, unsaid: str | None) -> str | None:
    limits = stated_bounds(node.get("lowerBound", "0"), node.get("upperBound", "1"))
    spelled = _details(node).get("multiplicity")
    if spelled is not None and (bounds(spelled) or (0, 1)) == limits:
        return spelled or None
    return unsaid if limits == (0, 1) else from_bounds(*limits)


def _end(reference: _Node) -> tuple[str | None, str | None]:
    return None if "unnamed" in _details(reference) else _name(reference), _multiplicity(reference, unsaid="0..1")


def _leads(reference: _Node) -> tuple[bool, bool]:
    return _is(reference, "containment"), "kind" in _details(reference)


def _with_details(member: Member, details: dict[str, Any]) -> Member:
    member.visibility = details["visibility"] if details.get("visibility") in get_args(Visibility) else None
    member.type = member.type or details.get("type")
    member.parameters = details.get("parameters", member.parameters)
    member.default = member.default or details.get("default")
    member.static, member.abstract = "static" in details, "abstract" in details
    return member


def _relation(details: dict[str, Any], source: str, target: str, usual: RelationKind) -> Relation:
    kind = details["kind"] if details.get("kind") in get_args(RelationKind) else usual
    relation = Relation(kind, source, target, directed="directed" in details)
    for key in RELATION_TEXTS:
        setattr(relation, key, details.get(key))
    return relation
