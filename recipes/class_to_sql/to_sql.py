"""Print the schemas that `umlatlas transform apply` gives on standard input as SQL."""

import json
import sys
from collections import Counter
from typing import Any

Node = dict[str, Any]


def quoted(text: str, quote: str = '"') -> str:
    return quote + text.replace(quote, quote * 2) + quote


def labels(node: Node) -> list[str]:
    return [child["label"] for child in node["children"]]


def create_table(table: Node) -> str:
    taken: Counter[str] = Counter()

    def column(name: str) -> str:
        """Two relations to one class, with no roles, ask for the same name."""
        taken[name.lower()] += 1
        return quoted(name if taken[name.lower()] == 1 else f"{name}_{taken[name.lower()]}")

    name, *ends = labels(table)
    if table["label"] == "Junction":
        keys = [column(f"{end}_id") for end in ends]
        lines = [f"{key} INTEGER NOT NULL REFERENCES {quoted(end)}" for key, end in zip(keys, ends, strict=True)]
        lines.append(f"PRIMARY KEY ({', '.join(keys)})")
    else:
        lines = [f"{column('id')} INTEGER PRIMARY KEY"]
        for part in table["children"][1:]:
            match part["label"], labels(part):
                case "Extends", [parent]:
                    lines[0] += f" REFERENCES {quoted(parent)}"
                case "Column", [called, kind] if kind.isalpha():
                    lines.append(f"{column(called)} {kind}")
                case "ForeignKey", [called, target]:
                    lines.append(f"{column(called)} INTEGER REFERENCES {quoted(target)}")
                case "Choice", [called, *values]:
                    key, listed = column(called), ", ".join(quoted(each, "'") for each in values)
                    lines.append(f"{key} TEXT" + f" CHECK ({key} IN ({listed}))" * bool(values))
                case _:
                    sys.exit(f"This is no part of a table: {json.dumps(part)}")
    return f"CREATE TABLE {quoted(name)} (\n  " + ",\n  ".join(lines) + "\n);"


if __name__ == "__main__":
    for line in sys.stdin:
        print(*map(create_table, json.loads(line)["children"]), sep="\n")
