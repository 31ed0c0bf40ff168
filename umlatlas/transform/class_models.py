"""Class models as trees. Every element has the same fields in the same order, and an empty label for what is unsaid."""

from umlatlas.notation.members.multiplicity import bounds
from umlatlas.notation.model import Class, ClassModel, Member, Relation
from umlatlas.transform.trees import Tree

_HAVE_ENDS = ("association", "aggregation", "composition")


def class_tree(model: ClassModel) -> Tree:
    return Tree("Model", (*map(_class, model.classes), *map(_relation, model.relations)))


def _element(label: str, *fields: str | None) -> Tree:
    return Tree(label, tuple(Tree(each or "") for each in fields))


def _member(label: str, member: Member) -> Tree:
    return _element(label, member.name, member.type, member.visibility)


def _class(it: Class) -> Tree:
    is_enum = it.kind == "enum"
    attributes = [_element("Literal", each.name) if is_enum else _member("Attribute", each) for each in it.attributes]
    kind = "abstract" if it.abstract and it.kind == "class" else it.kind
    return Tree(
        "Class", (Tree(it.name), Tree(kind), *attributes, *(_member("Operation", each) for each in it.operations))
    )


def _relation(it: Relation) -> Tree:
    if it.kind not in _HAVE_ENDS:
        return _element(it.kind.capitalize(), it.source, it.target)
    source = _element("Source", it.source, _multiplicity(it.source_multiplicity), it.source_role)
    target = _element("Target", it.target, _multiplicity(it.target_multiplicity), it.target_role)
    return Tree("Association", (Tree(it.kind), Tree(it.label or ""), source, target))


def _multiplicity(text: str | None) -> str:
    """One of four, so that examples need not show every spelling and every number."""
    if not (found := bounds(text)):
        return ""
    least, most = found
    return ("1..*" if least else "0..*") if most is None or most > 1 else "1" if least else "0..1"
