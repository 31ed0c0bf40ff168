"""A class model as an Ecore package."""

from typing import TypeAlias

from lxml import etree

from umlatlas.notation.members import parse_member
from umlatlas.notation.members.multiplicity import bounds, from_bounds
from umlatlas.notation.members.spelling import split_outside
from umlatlas.notation.model import Class, ClassModel, Member, Relation
from umlatlas.notation.names import DistinctNames, one_line
from umlatlas.notation.xmi.ecore import (
    BUILT_IN_TYPES,
    DETAILS,
    ECORE,
    OPERATION,
    RELATION,
    RELATION_TEXTS,
    XMI,
    XSI,
    XSI_TYPE,
    identifier,
    inheritance_kind,
)
from umlatlas.notation.xml_text import xml_document

_Node: TypeAlias = etree._Element
_Detail = str | bool | None


def as_xmi(model: ClassModel) -> str:
    return xml_document(_Package(model).root)


class _Package:
    def __init__(self, model: ClassModel) -> None:
        self.root = etree.Element(f"{{{ECORE}}}EPackage", nsmap={"xmi": XMI, "xsi": XSI, "ecore": ECORE})
        self.root.attrib.update(
            {f"{{{XMI}}}version": "2.0", "name": "model", "nsURI": "urn:umlatlas:model", "nsPrefix": "model"}
        )
        self._names = DistinctNames("_")
        self._kinds = {each.name: each.kind for each in model.classes}
        self._nodes = {each.name: self._classifier(each) for each in model.classes}
        self._data_types: dict[str, _Node] = {}
        self._parents: dict[str, dict[str, None]] = {name: {} for name in self._nodes}
        self._inherited_from: set[str] = set()
        self._features = {name: DistinctNames("_") for name in self._nodes}
        for each in model.classes:
            (self._fill_enum if each.kind == "enum" else self._fill_class)(each)
        for relation in model.relations:
            self._relate(relation)
        for name, node in self._nodes.items():
            if parents := self._parents[name]:
                node.set("eSuperTypes", " ".join(_address(self._nodes[parent]) for parent in parents))
            node[:] = sorted(node, key=lambda child: child.tag != "eAnnotations")

    def _classifier(self, found: Class) -> _Node:
        kind = "EEnum" if found.kind == "enum" else "EClass"
        node = _named(self.root, "eClassifiers", kind, found.name, self._names)
        if found.kind == "interface":
            node.attrib.update({"abstract": "true", "interface": "true"})
        elif found.abstract and found.kind == "class":
            node.set("abstract", "true")
        _annotate(
            node, stereotypes=", ".join(found.stereotypes) or None, abstract=found.abstract and found.kind != "class"
        )
        return node

    def _fill_enum(self, found: Class) -> None:
        node, names = self._nodes[found.name], DistinctNames("_", taken=["name"])
        for member in found.operations:
            spelled = {"name": member.name, "type": member.type, "parameters": member.parameters}
            _annotate(node, OPERATION, **spelled, **_member_details(member), multiplicity=member.multiplicity)
        for value, member in enumerate(found.attributes):
            literal = _named(node, "eLiterals", None, member.name, names)
            literal.set("value", str(value))
            _annotate(literal, type=member.type, **_member_details(member), multiplicity=member.multiplicity)

    def _fill_class(self, found: Class) -> None:
        node = self._nodes[found.name]
        for member in found.operations:
            operation = _named(node, "eOperations", None, member.name, DistinctNames())
            if member.type not in (None, "void"):
                operation.set("eType", self._type(member.type, may_be_class=True))
            _bound(operation, member.multiplicity, unsaid=None)
            _annotate(operation, type=member.type == "void" and "void", **_member_details(member))
            self._add_parameters(operation, member.parameters or "")
        for member in found.attributes:
            attribute = _named(node, "eStructuralFeatures", "EAttribute", member.name, self._features[found.name])
            attribute.set("eType", self._type(member.type, may_be_class=False))
            _bound(attribute, member.multiplicity, unsaid=None)
            _annotate(attribute, **_member_details(member))

    def _add_parameters(self, operation: _Node, spelled: str) -> None:
        names = DistinctNames("_")
        parameters = [each for each in map(parse_member, split_outside(spelled, ",")) if each]
        for each in parameters:
            name = names.take(identifier(each.name.removeprefix("in ")))
            etree.SubElement(operation, "eParameters", name=name, eType=self._type(each.type, may_be_class=True))
        _annotate(operation, parameters=spelled or None)

    def _type(self, name: str | None, may_be_class: bool) -> str:
        """An attribute cannot hold a class, so its type is then a data type of the same name."""
        if name in self._kinds and (may_be_class or self._kinds[name] == "enum"):
            return _address(self._nodes[name])
        if name is None or name in BUILT_IN_TYPES:
            return f"ecore:EDataType {ECORE}#//{BUILT_IN_TYPES[name]}"
        if name not in self._data_types:
            self._data_types[name] = _named(self.root, "eClassifiers", "EDataType", name, self._names)
            self._data_types[name].set("instanceClassName", "java.lang.Object")
        return _address(self._data_types[name])

    def _relate(self, relation: Relation) -> None:
        kinds = self._kinds[relation.source], self._kinds[relation.target]
        if "enum" not in kinds and relation.kind in ("association", "aggregation", "composition"):
            self._refer(relation)
            return
        may_inherit = "enum" not in kinds and relation.kind != "dependency"
        is_supertype = may_inherit and self._inherit(relation.source, relation.target)
        details = _relation_details(relation)
        if not is_supertype or details != _relation_details(Relation(inheritance_kind(*kinds), "", "")):
            annotation = _annotate(self._nodes[relation.source], RELATION, **details, supertype=is_supertype)
            annotation.set("references", _address(self._nodes[relation.target]))

    def _inherit(self, child: str, parent: str) -> bool:
        """False where that would close a cycle, which a misread arrow can make and no tool would load."""
        waiting, ancestors = [parent] if child in self._inherited_from else [], {parent}
        while waiting:
            further = set(self._parents[waiting.pop()]) - ancestors
            ancestors |= further
            waiting += further
        if child in ancestors or parent in self._parents[child]:
            return False
        self._parents[child][parent] = None
        self._inherited_from.add(parent)
        return True

    def _refer(self, relation: Relation) -> None:
        forward = self._reference(relation.source, relation.target, relation.target_role, relation.target_multiplicity)
        _annotate(forward, kind=relation.kind, label=relation.label)
        if relation.kind == "composition":
            forward.set("containment", "true")
        if relation.directed:
            _annotate(forward, source_role=relation.source_role, source_multiplicity=relation.source_multiplicity)
            return
        back = self._reference(relation.target, relation.source, relation.source_role, relation.source_multiplicity)
        forward.set("eOpposite", f"{_address(back.getparent())}/{back.get('name')}")
        back.set("eOpposite", f"{_address(forward.getparent())}/{forward.get('name')}")

    def _reference(self, owner: str, target: str, role: str | None, multiplicity: str | None) -> _Node:
        name = role or target[:1].lower() + target[1:]
        node = _named(self._nodes[owner], "eStructuralFeatures", "EReference", name, self._features[owner])
        node.set("eType", _address(self._nodes[target]))
        _annotate(node, unnamed=not role)
        _bound(node, multiplicity, unsaid="0..1")
        return node


def _named(parent: _Node, tag: str, kind: str | None, name: str, names: DistinctNames) -> _Node:
    node = etree.SubElement(parent, tag, {XSI_TYPE: f"ecore:{kind}"} if kind else {}, name=names.take(identifier(name)))
    _annotate(node, name=name if name != node.get("name") else None)
    return node


def _address(classifier: _Node) -> str:
    return f"#//{classifier.get('name')}"


def _bound(node: _Node, multiplicity: str | None, unsaid: str | None) -> None:
    """`unsaid` is what a reader makes of Ecore's default bounds."""
    least, most = bounds(multiplicity) or (0, 1)
    if least != 0:
        node.set("lowerBound", str(least))
    if most != 1:
        node.set("upperBound", str(-1 if most is None else most))
    if multiplicity != (unsaid if (least, most) == (0, 1) else from_bounds(least, most)):
        _annotate(node, multiplicity=multiplicity or "")


def _member_details(member: Member) -> dict[str, _Detail]:
    return {key: getattr(member, key) for key in ("visibility", "default", "static", "abstract")}


def _relation_details(relation: Relation) -> dict[str, _Detail]:
    return {key: getattr(relation, key) for key in ("kind", "directed", *RELATION_TEXTS)}


def _annotate(node: _Node, source: str = DETAILS, /, **details: _Detail) -> _Node:
    said = {key: "true" if value is True else value for key, value in details.items() if value not in (None, False)}
    annotation = node.find(f"eAnnotations[@source='{DETAILS}']") if said and source == DETAILS else None
    if annotation is None:
        annotation = etree.Element("eAnnotations", source=source)
        if said:
            node.append(annotation)
    for key, value in said.items():
        etree.SubElement(annotation, "details", key=key, value=one_line(str(value)))
    return annotation
