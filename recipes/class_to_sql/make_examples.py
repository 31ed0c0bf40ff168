"""Print example pairs of Class-to-Relational: made-up class models, as `extract` gives them, with their schemas.

The rules below are only here to write the examples. The learner never sees them.
"""

import json
import random
from typing import Any

from umlatlas.notation.json_form import as_json
from umlatlas.notation.model import Class, ClassModel, Member, Relation, RelationKind

Node = dict[str, Any]

SQL_TYPES = {
    "INTEGER": ("int", "Integer", "long", "Long"),
    "REAL": ("float", "Float", "double", "Double"),
    "NUMERIC": ("decimal", "Decimal", "BigDecimal"),
    "BOOLEAN": ("bool", "boolean", "Boolean"),
    "DATE": ("date", "Date", "DateTime"),
    "TEXT": ("string", "String", "str"),
}
SQL_TYPE_OF = {name: sql for sql, names in SQL_TYPES.items() for name in names}
MULTIPLICITIES = (None, "1", "1", "0..1", "0..*", "0..*", "1..*")
KINDS: tuple[RelationKind, ...] = (
    *("association", "association", "association", "aggregation", "composition"),
    *("generalization", "generalization", "realization", "dependency"),
)


def node(label: str, *children: Node | str) -> Node:
    return {"label": label, "children": [node(each) if isinstance(each, str) else each for each in children]}


def snake(name: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name).lstrip("_")


def is_many(multiplicity: str | None) -> bool:
    return "*" in (multiplicity or "")


def schema(model: ClassModel) -> Node:
    stored = [each.name for each in model.classes if each.kind == "class"]
    enums = {each.name: each.attributes for each in model.classes if each.kind == "enum"}
    columns: dict[str, list[Node]] = {name: [] for name in stored}

    def foreign_key(table: str, role: str | None = None) -> Node:
        return node("ForeignKey", f"{snake(role or table)}_id", snake(table))

    for owner in (each for each in model.classes if each.kind == "class"):
        for it in (each for each in owner.attributes if each.name != "id"):
            if it.type in stored:
                columns[owner.name].append(foreign_key(it.type, it.name))
            elif it.type in enums:
                columns[owner.name].append(node("Choice", snake(it.name), *(each.name for each in enums[it.type])))
            else:
                columns[owner.name].append(node("Column", snake(it.name), SQL_TYPE_OF.get(it.type or "", "TEXT")))
    junctions = []
    for link in model.relations:
        if link.source not in stored or link.target not in stored or link.kind in ("realization", "dependency"):
            continue
        if link.kind == "generalization":
            columns[link.source].append(node("Extends", snake(link.target)))
        elif is_many(link.source_multiplicity) and is_many(link.target_multiplicity):
            name = f"{snake(link.source)}_{snake(link.target)}"
            junctions.append(node("Junction", name, snake(link.source), snake(link.target)))
        elif is_many(link.target_multiplicity) or not (is_many(link.source_multiplicity) or link.kind == "association"):
            columns[link.target].append(foreign_key(link.source, link.source_role))
        else:
            columns[link.source].append(foreign_key(link.target, link.target_role))
    return node("Schema", *(node("Table", snake(name), *columns[name]) for name in stored), *junctions)


def class_model(rng: random.Random, size: int) -> ClassModel:
    def title() -> str:
        syllables = [rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(6)]
        return "".join(syllables[:3]).title() + "".join(syllables[3:]).title() * (rng.random() < 0.3)

    def name() -> str:
        return (made := title())[0].lower() + made[1:]

    def sometimes(text: str) -> str | None:
        return text if rng.random() < 0.3 else None

    def member() -> Member:
        types = [rng.choice(list(SQL_TYPE_OF)), rng.choice(classes).name, title(), None]
        called = rng.choices([name(), "id", rng.choice(["name", "title", "date", "status"])], [8, 1, 1])[0]
        visibility = rng.choice([None, "public", "private", "protected", "package"])
        return Member(called, visibility, rng.choices(types, [12, 4, 2, 2])[0])

    kinds = rng.choices(["class", "enum", "interface"], [7, 2, 1], k=rng.randint(1, 1 + size // 4))
    classes = [Class(title(), kind, abstract=rng.random() < 0.15) for kind in kinds]
    relations = {}
    for _ in range(size - len(classes)):
        owner, other, kind = rng.choice(classes), rng.choice(classes), rng.choice(KINDS)
        if rng.random() < 0.4 and (owner is not other or kind == "association"):
            ends = (*rng.choices(MULTIPLICITIES, k=2), sometimes(name()), sometimes(name()), sometimes(name()))
            relations[frozenset((owner.name, other.name))] = Relation(kind, owner.name, other.name, *ends)
        elif owner.kind == "enum":
            owner.attributes.append(Member(rng.choice([title().upper(), name()])))
        elif rng.random() < 0.2:
            owner.operations.append(Member(name(), (it := member()).visibility, it.type, parameters=""))
        elif (it := member()).name not in [each.name for each in owner.attributes]:
            owner.attributes.append(it)
    return ClassModel(classes, list(relations.values()))


def example(rng: random.Random, size: int) -> tuple[Node, Node]:
    model = class_model(rng, size)
    return as_json(model), schema(model)


if __name__ == "__main__":
    generator = random.Random(0)
    for _ in range(2000):
        source, result = example(generator, generator.randint(2, 45))
        print(json.dumps({"input": source, "output": result}))
