"""Transformations to try the learner on. Each takes a random generator and a number of elements, and makes one pair."""

import random
import string
from collections.abc import Callable, Iterator
from typing import Any

Node = dict[str, Any]
Pair = tuple[Node, Node]
Case = Callable[[random.Random, int], Pair]

TYPES = {"String": "TEXT", "Integer": "INT", "Boolean": "BOOL"}


def node(label: str, *children: Node | str) -> Node:
    return {"label": label, "children": [node(each) if isinstance(each, str) else each for each in children]}


def word(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 9)))


def groups(rng: random.Random, size: int) -> dict[str, list[str]]:
    """Owners and their parts, `size` names in all."""
    found: dict[str, list[str]] = {word(rng): [] for _ in range(rng.randint(1, max(1, size // 3)))}
    for owner in rng.choices(list(found), k=size - len(found)):
        found[owner].append(word(rng))
    return found


def pairs(case: Case, count: int, smallest: int, largest: int, seed: int) -> list[dict[str, Node]]:
    rng = random.Random(seed)
    made = (case(rng, rng.randint(smallest, largest)) for _ in range(count))
    return [{"input": source, "output": result} for source, result in made]


def inheritance(rng: random.Random, size: int) -> Pair:
    """Concrete classes get their ancestors' attributes, the root's first, each qualified by the table's name."""
    parts = {owner: [(name, rng.choice(list(TYPES))) for name in names] for owner, names in groups(rng, size).items()}
    names = list(parts)
    parent = {name: rng.choice(names[:at]) for at, name in enumerate(names) if at and rng.random() < 0.7}
    rng.shuffle(names)
    classes, tables = [], []
    for name in names:
        kind = "abstract" if rng.random() < 0.3 else "concrete"
        extends = [node("Extends", parent[name])] if name in parent else []
        classes.append(node("Class", name, kind, *extends, *(node("Attribute", *each) for each in parts[name])))
        line = [name]
        while line[0] in parent:
            line.insert(0, parent[line[0]])
        columns = [node("Column", f"{name}_{part}", TYPES[of]) for owner in line for part, of in parts[owner]]
        if kind == "concrete":
            tables.append(node("Table", name.upper(), *columns))
    return node("Model", *classes), node("Schema", *tables)


def java(rng: random.Random, size: int) -> Pair:
    """Distinct imports, then fields, then accessors whose names and presence depend on flags."""
    parts, classes, units = groups(rng, size), [], []
    for owner, names in parts.items():
        attributes, imports, fields, methods = [], {}, [], []
        for name in names:
            of = rng.choice(list(parts)) if rng.random() < 0.4 else rng.choice(list(TYPES))
            access = rng.choice(["hidden", "readonly", "writable"])
            attributes.append(node("Attribute", name, node("Primitive" if of in TYPES else "Ref", of), access))
            if of not in TYPES and of != owner:
                imports[of] = node("Import", of.capitalize())
            fields.append(node("Field", f"_{name}", of.capitalize()))
            if access != "hidden":
                methods.append(node("Method", ("is" if of == "Boolean" else "get") + name.capitalize()))
            if access == "writable":
                methods.append(node("Method", "set" + name.capitalize(), node("Parameter", name, of.capitalize())))
        classes.append(node("Class", owner, *attributes))
        units.append(node("Unit", f"{owner.capitalize()}.java", *imports.values(), *fields, *methods))
    return node("Model", *classes), node("Project", *units)


def petri_net(rng: random.Random, size: int) -> Pair:
    """Places, then transitions, then two arcs for each. What leaves a final state is dropped."""
    states = {word(rng): rng.choice(["initial", "plain", "plain", "final"]) for _ in range(max(1, size // 3))}
    moves = [(word(rng), *rng.choices(list(states), k=2)) for _ in range(size - len(states))]
    machine = [node("State", *each) for each in states.items()] + [node("Transition", *each) for each in moves]
    moves = [move for move in moves if states[move[1]] != "final"]
    places = [node("Place", name, "1" if kind == "initial" else "0") for name, kind in states.items()]
    steps = [node("Loop" if start == end else "Step", event) for event, start, end in moves]
    arcs = [node("Arc", *ends) for event, start, end in moves for ends in ((start, event), (event, end))]
    return node("Machine", *machine), node("Net", *places, *steps, *arcs)


def directory(rng: random.Random, size: int) -> Pair:
    """People regrouped by city, in alphabetical order, managers first; then each company's head count."""
    cities, companies, counts = [word(rng) for _ in range(1 + size // 6)], [], []
    living: dict[str, list[tuple[str, str, str]]] = {}
    for company, names in groups(rng, size).items():
        staff = [(name, rng.choice(["manager", "worker"]), rng.choice(cities)) for name in names]
        companies.append(node("Company", company, *(node("Person", *each) for each in staff)))
        counts.append(node("Size", company, str(len(staff))))
        for name, rank, city in staff:
            living.setdefault(city, []).append((rank, name, company))
    listed = [
        node("City", city, *(node("Entry", f"{name}@{company}.com") for _, name, company in sorted(people)))
        for city, people in living.items()
    ]
    return node("Register", *companies), node("Directory", *listed, *counts)


def packages(rng: random.Random, size: int) -> Pair:
    """Nested packages flattened into the qualified names of their public classes."""
    top = node("Package", word(rng))
    folders = [top]
    for _ in range(size - 1):
        is_package = rng.random() < 0.3
        new = node("Package", word(rng)) if is_package else node("Class", word(rng), rng.choice(["public", "private"]))
        rng.choice(folders)["children"].append(new)
        folders += [new] * is_package

    def exported(element: Node, above: list[str]) -> Iterator[Node]:
        name, *rest = element["children"]
        path = [*above, name["label"]]
        if element["label"] == "Package":
            for each in rest:
                yield from exported(each, path)
        elif rest[0]["label"] == "public":
            yield node("Export", ".".join(path))

    return node("Model", top), node("Index", *exported(top, []))


def stack_code(rng: random.Random, size: int) -> Pair:
    """An expression as instructions for a stack machine."""
    if size <= 1:
        name = word(rng)
        return node("Var", name), node("Code", node("Load", name))
    if size == 2 or rng.random() < 0.15:
        operator, operands = "Neg", [stack_code(rng, size - 1)]
    else:
        left = rng.randint(1, size - 2)
        operator = rng.choice(["Plus", "Minus", "Times"])
        operands = [stack_code(rng, left), stack_code(rng, size - 1 - left)]
    instruction = {"Neg": "neg", "Plus": "add", "Minus": "sub", "Times": "mul"}[operator]
    code = [each for _, result in operands for each in result["children"]]
    return node(operator, *(source for source, _ in operands)), node("Code", *code, instruction)


def entities(rng: random.Random, size: int) -> Pair:
    """Foreign keys take the name and type of the key they point at. Where they go depends on the cardinality."""
    parts = groups(rng, max(1, size * 2 // 3))
    keys = {owner: (word(rng), rng.choice(list(TYPES))) for owner in parts}
    links = [
        (word(rng), *rng.choices(list(parts), k=2), rng.choice(["1:n", "n:1", "n:m"]))
        for _ in range(size - max(1, size * 2 // 3))
    ]

    def foreign(owner: str) -> Node:
        return node("Foreign", f"{owner}_{keys[owner][0]}", TYPES[keys[owner][1]])

    model = [node("Entity", e, node("Key", *keys[e]), *(node("Field", f) for f in parts[e])) for e in parts]
    model += [node("Link", name, node("From", a), node("To", b), how) for name, a, b, how in links]
    tables = []
    for owner, fields in parts.items():
        held = [a if how == "1:n" else b for _, a, b, how in links if (how, owner) in (("1:n", b), ("n:1", a))]
        tables.append(node("Table", owner, node("Primary", keys[owner][0]), *fields, *map(foreign, held)))
    tables += [node("Table", name, foreign(a), foreign(b)) for name, a, b, how in links if how == "n:m"]
    return node("Diagram", *model), node("Database", *tables)


def workflow(rng: random.Random, size: int) -> Pair:
    """Each process's tasks in reverse as undo steps, and a flow between each task and the next."""
    processes, plans = [], []
    for name, tasks in groups(rng, size).items():
        kinds = [rng.choice(["Manual", "Script", "Service"]) for _ in tasks]
        processes.append(node("Process", name, *map(node, kinds, tasks)))
        flows = [node("Flow", *ends) for ends in zip(["start", *tasks], [*tasks, "end"], strict=True)]
        undo = [f"undo_{task}" for kind, task in zip(kinds, tasks, strict=True) if kind != "Manual"]
        plans.append(node("Plan", name, node("Flows", *flows), *([node("Rollback", *undo[::-1])] if undo else [])))
    return node("Processes", *processes), node("Plans", *plans)


def services(rng: random.Random, size: int) -> Pair:
    """Components get the operations of the interfaces they provide, and a list of who uses each."""
    interfaces = groups(rng, max(1, size * 2 // 3))
    components = {
        word(rng): [(rng.choice(["Provides", "Requires"]), each) for each in interfaces if rng.random() < 0.4]
        for _ in range(size - max(1, size * 2 // 3))
    }
    verbs = {name: rng.choice(["query", "command"]) for names in interfaces.values() for name in names}
    model = [node("Interface", i, *(node("Operation", o, verbs[o]) for o in names)) for i, names in interfaces.items()]
    model += [node("Component", name, *(node(*port) for port in ports)) for name, ports in components.items()]
    made = []
    for name, ports in components.items():
        provided = [interface for how, interface in ports if how == "Provides"]
        paths = [
            node("GET" if verbs[each] == "query" else "POST", f"/{name}/{each}")
            for interface in provided
            for each in interfaces[interface]
        ]
        made.append(node("Server" if provided else "Client", f"{name.capitalize()}Service", *paths))
    for interface in interfaces:
        users = [name for name, ports in components.items() if ("Requires", interface) in ports]
        made.append(node("Used", interface, *users) if users else node("Unused", interface))
    return node("System", *model), node("Deployment", *made)


def formulas(rng: random.Random, size: int) -> Pair:
    """A formula rewritten with its operands swapped and without implications."""

    def made(nodes: int) -> Pair:
        if nodes <= 1:
            return node("Var", name := word(rng)), node(name)
        if rng.random() < 0.2:
            source, result = made(nodes - 1)
            return node("Not", source), node("!", result)
        (a, x), (b, y) = made(left := rng.randint(1, nodes - 1)), made(nodes - left)
        results = {"And": node("&&", y, x), "Or": node("||", y, x), "Implies": node("||", node("!", x), y)}
        return node(operator := rng.choice(list(results)), a, b), results[operator]

    source, result = made(size * 2 // 3)
    return node("Formula", source), node("Expression", result)


def invoices(rng: random.Random, size: int) -> Pair:
    """Paid orders grouped under their customers, each line with the tax class of the product that it refers to."""
    customers = {word(rng): rng.choice(["private", "business"]) for _ in range(1 + size // 8)}
    products = {word(rng): rng.choice(["food", "book", "tool"]) for _ in range(1 + size // 6)}
    orders = [
        (order, rng.choice(list(customers)), rng.choice(["paid", "paid", "open"]), [
            (rng.choice(list(products)), str(rng.randint(1, 500))) for _ in lines
        ])
        for order, lines in groups(rng, max(1, size - len(customers) - len(products))).items()
    ]  # fmt: skip
    shop = [node("Customer", *each) for each in customers.items()] + [
        node("Product", *each) for each in products.items()
    ]
    shop += [node("Order", *head, *(node("Line", *line) for line in lines)) for *head, lines in orders]
    accounts = []
    for customer, kind in customers.items():
        bills = [
            node("Invoice", f"INV-{order.upper()}", *(
                node("Item", amount, product, "full" if products[product] == "tool" else "reduced")
                for product, amount in lines
            ))
            for order, buyer, state, lines in orders
            if (buyer, state) == (customer, "paid")
        ]  # fmt: skip
        accounts += [node("Company" if kind == "business" else "Person", customer.capitalize(), *bills)] * bool(bills)
    return node("Shop", *shop), node("Ledger", *accounts)


def statechart(rng: random.Random, size: int) -> Pair:
    """Composite states flattened. Their transitions leave from every substate, and enter at the first."""
    composites = groups(rng, max(1, size * 2 // 3))
    exits = {name: list[tuple[str, str]]() for name in composites}
    for _ in range(size - max(1, size * 2 // 3)):
        exits[rng.choice(list(composites))].append((word(rng), rng.choice(list(composites))))
    flat = {name: [f"{name}_{each}" for each in inner] or [name] for name, inner in composites.items()}
    chart = [
        node("State", name, *(node("Substate", each) for each in inner), *(node("Exit", *each) for each in exits[name]))
        for name, inner in composites.items()
    ]
    states = [
        node("State", state, *(node("On", event, flat[target][0]) for event, target in exits[name]))
        for name in composites
        for state in flat[name]
    ]
    return node("Chart", *chart), node("Machine", *states)


DEVELOPMENT: list[Case] = [inheritance, java, petri_net, directory, packages, stack_code, formulas, entities, invoices]
UNSEEN: list[Case] = [workflow, services, statechart]
"""The learner was not changed to suit these."""
