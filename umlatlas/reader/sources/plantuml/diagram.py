"""From a script's statements to the classes and relations that its picture shows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from umlatlas.notation.members import parse_heading
from umlatlas.notation.model import Class, ClassModel, Member, Relation
from umlatlas.notation.names import DistinctNames
from umlatlas.reader.composing import add_rows, is_rule, relation_between
from umlatlas.reader.plantuml.creole import plain
from umlatlas.reader.sources.plantuml.links import Link, pair_in
from umlatlas.reader.sources.plantuml.statements import Declaration, NotUnderstood, Scope, Script

_ALSO_IN_OTHER_DIAGRAMS = ("entity", "object", "circle")
_HIDING = re.compile(
    r"(?P<verb>hide|show) (?P<which>.*?) ?(?P<empty>\bempty )?"
    r"(?P<part>\b(?:members?|fields?|attributes?|methods?|circled?|circles|stereotypes?))?",
    re.IGNORECASE,
)


def compose(script: Script) -> ClassModel:
    names = _Names(script)
    for scope, code, row in script.rows:
        if declaration := names.find(code, scope):
            declaration.rows.append(row)
    # Looking a name up declares it, so this comes before the classes are listed.
    joined = [(link, [names.ends(end.name, scope) for end in link.ends]) for scope, link in script.links]
    _need_class_diagram(script)
    classes = {path: _class(declaration) for path, declaration in names.declared.items()}
    _name_apart(classes)
    relations = list(_relations(joined, classes))
    model = ClassModel(list(classes.values()), relations)
    _hide(script.hiding, model, [(names.declared[path], classes[path]) for path in classes])
    if not model.classes:
        raise NotUnderstood("no classes")
    return model


class _Names:
    """The declarations, each by the path of packages that leads to it."""

    def __init__(self, script: Script) -> None:
        self.declared: dict[Scope, Declaration] = {}
        self._others = script.other_names
        self._by_last = defaultdict[str, list[Scope]](list)
        for each in script.declarations:
            first = self._add(_path(each.code, () if "." in each.code else each.scope), each)
            if first is not each:
                first.rows += each.rows
                first.stereotypes += each.stereotypes

    def find(self, code: str, scope: Scope) -> Declaration | None:
        return next((self.declared[path] for path in self.ends(code, scope)), None)

    def ends(self, written: str, scope: Scope) -> list[Scope]:
        """One class, the two of an association, or none for a note or a package."""
        if pair := pair_in(written):
            return [path for code in pair for path in self.ends(code, scope)]
        code = written.strip('"')
        for wanted in (_path(code, ()), _path(code.partition("::")[0], ())):
            here = _path("", scope)[:-1]
            matches = [path for path in self._by_last[wanted[-1]] if path[-len(wanted) :] == wanted]
            if matches:
                return [max(matches, key=lambda path: (path == here + wanted, path == wanted))]
        if code in self._others or code.rpartition(".")[2] in self._others:
            return []
        code = code if written.startswith('"') else code.partition("::")[0]
        path = _path(code, () if "." in code else scope)
        self._add(path, Declaration("", code, code, scope))
        return [path]

    def _add(self, path: Scope, declaration: Declaration) -> Declaration:
        if path not in self.declared:
            self._by_last[path[-1]].append(path)
        return self.declared.setdefault(path, declaration)


def _path(code: str, scope: Scope) -> Scope:
    return tuple(".".join([*scope, code.removeprefix(".")]).split("."))


def _need_class_diagram(script: Script) -> None:
    """`A -> B` alone is a sequence diagram, and entities or objects alone have types of their own."""
    keywords = {each.keyword for each in script.declarations}
    links = [link for _, link in script.links]
    if keywords.difference(_ALSO_IN_OTHER_DIAGRAMS):
        return
    if keywords or all(link.could_be_message for link in links) or any(link.has_crows_feet for link in links):
        raise NotUnderstood("another type of diagram")


def _class(declaration: Declaration) -> Class:
    shown = plain(declaration.shown)
    found = parse_heading([*map(plain, declaration.stereotypes), *shown.splitlines()], has_icons=False)
    found.name = found.name or " ".join(shown.split()) or declaration.shown
    found.abstract |= declaration.keyword.startswith("abstract")
    if declaration.keyword in ("interface", "circle", "protocol", "enum"):
        found.kind = "enum" if declaration.keyword == "enum" else "interface"
    add_rows(found, map(_plain_row, declaration.rows))
    return found


def _plain_row(row: str) -> str:
    """PlantUML draws `__init__` as an underlined `init`, but its author means the name."""
    return row if is_rule(row) else plain(re.sub(r"__(\w+)__(?= ?\()", r"&#95;_\1&#95;_", row)).replace("\n", " ")


def _name_apart(classes: dict[Scope, Class]) -> None:
    counts, names = Counter(each.name for each in classes.values()), DistinctNames()
    for path, each in classes.items():
        is_qualified = counts[each.name] > 1 and path[-1] == each.name
        each.name = names.take(".".join(path) if is_qualified else each.name)


def _relations(joined: list[tuple[Link, list[list[Scope]]]], classes: dict[Scope, Class]) -> Iterator[Relation]:
    between: dict[frozenset[str], Relation] = {}
    for link, ends in sorted(joined, key=lambda each: max(map(len, each[1]))):
        left, right = ([classes[path] for path in paths] for paths in ends)
        # Nesting, drawn with a crossed circle, is none of the six kinds.
        if link.is_hidden or not left or not right or "+" in link.symbols:
            continue
        if len(left) == len(right) == 1:
            relation = _relation(link, left[0], right[0])
            between.setdefault(frozenset((relation.source, relation.target)), relation)
            yield relation
            continue
        # An association class gives its name to the association.
        (described, *_), pair = sorted((left, right), key=len)
        if (key := frozenset(each.name for each in pair)) not in between:
            between[key] = Relation("association", pair[0].name, pair[1].name)
            yield between[key]
        between[key].label = between[key].label or described.name


def _relation(link: Link, left: Class, right: Class) -> Relation:
    ends = [replace(end, name=each.name) for end, each in zip(link.ends, (left, right), strict=True)]
    for end, each, symbol in zip(ends, (left, right), link.symbols, strict=True):
        if symbol == "()":
            each.kind, end.head = "interface", "triangle"
    return relation_between(ends[0], ends[1], link.is_dashed or "()" in link.symbols, link.label, [])


def _hide(commands: list[str], model: ClassModel, classes: list[tuple[Declaration, Class]]) -> None:
    """The last command that speaks of a thing decides whether it is shown."""
    linked = {name for relation in model.relations for name in (relation.source, relation.target)}
    hidden: dict[int, bool] = {}
    for command in filter(None, map(_HIDING.fullmatch, commands)):
        which, part = command["which"].strip('"'), (command["part"] or "").lower()
        if command["empty"] or part.startswith(("circle", "stereotype")):
            continue
        if which.startswith("$"):
            raise NotUnderstood(command[0])
        visibilities = re.findall(r"\b(?:public|private|protected|package)\b", which)
        for declaration, each in classes:
            is_named = which in ("", "*", declaration.code, declaration.keyword or "class", *declaration.stereotypes)
            if is_named or visibilities or (which == "@unlinked" and each.name not in linked):
                things = [m for m in _members(each, part) if not visibilities or m.visibility in visibilities]
                hidden |= dict.fromkeys(map(id, things if part else [each]), command["verb"].lower() == "hide")
    for each in model.classes:
        each.attributes = [member for member in each.attributes if not hidden.get(id(member))]
        each.operations = [member for member in each.operations if not hidden.get(id(member))]
    model.classes = [each for each in model.classes if not hidden.get(id(each))]
    shown = {each.name for each in model.classes}
    model.relations = [each for each in model.relations if each.source in shown and each.target in shown]


def _members(found: Class, part: str) -> list[Member]:
    if part.startswith("member"):
        return found.attributes + found.operations
    return found.operations if part.startswith("method") else found.attributes
