"""Made-up diagrams and queries, the same on every run of one Python version.

Names come from Python's own library and are drawn by Zipf's law, so common words are in most diagrams.
"""

import random
import re
import sysconfig
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate, islice
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from umlatlas.classifier.descriptor_format import DIMENSIONS

TYPES = ("class", "sequence", "use_case", "activity", "component", "state_machine", "deployment", "package", "object")
LICENCES = (None, "MIT", "Apache-2.0", "GPL-3.0", "BSD-3-Clause", "AGPL-3.0", "MPL-2.0", "CC0-1.0", "Unlicense")
LANGUAGES = ("Java", "Python", "C#", "C++", "JavaScript", "TypeScript", None, "Kotlin", "PHP", "Go", "Swift", "Ruby")

_FOLDERS = ("docs", "doc/uml", "images", "docs/diagrams", "design", "src/main/resources", "assets/img")
_VALUE_TYPES = ("String", "int", "void", "boolean", "List", "double", "Date", "long", "Map", "float")
_CLUSTERS = 300
_FIRST_DAY = datetime(2015, 1, 1, tzinfo=UTC)


class MadeUp(NamedTuple):
    repository: str
    """As owner/name."""
    path: str
    caption: str
    text: str
    type: str
    confidence: float
    licence: str | None
    language: str | None
    width: int
    height: int
    date: datetime
    vector: bytes


class _Zipf:
    def __init__(self, commonest_first: Sequence[Any]) -> None:
        self.values = commonest_first
        self._weights = list(accumulate(1 / rank for rank in range(1, len(commonest_first) + 1)))

    def some(self, chance: random.Random, number: int) -> list[Any]:
        return chance.choices(self.values, cum_weights=self._weights, k=number)

    def one(self, chance: random.Random) -> Any:
        return self.some(chance, 1)[0]


_types, _licences, _languages, _value_types = map(_Zipf, (TYPES, LICENCES, LANGUAGES, _VALUE_TYPES))


def made_up_diagrams(number: int) -> Iterator[MadeUp]:
    """A smaller number gives the first of the same diagrams."""
    chance, noise = random.Random(1), np.random.default_rng(1)
    words, _ = _vocabulary()
    centres = noise.standard_normal((_CLUSTERS, DIMENSIONS))
    owner = ""
    while number > 0:
        if not owner or chance.random() < 0.7:
            owner = f"{chance.choice(words.values)}{chance.randrange(1000)}"
        repository = f"{owner}/{'-'.join(words.some(chance, 2))}"
        licence, language = _licences.one(chance), _languages.one(chance)
        for _ in range(min(int(chance.paretovariate(1.3)), 200, number)):
            number -= 1
            classes = [_class_name(chance) for _ in range(min(2 + int(chance.lognormvariate(1.8, 0.7)), 80))]
            vector = centres[chance.randrange(_CLUSTERS)] + 0.7 * noise.standard_normal(DIMENSIONS)
            width = int(chance.lognormvariate(6.7, 0.6)) + 100
            yield MadeUp(
                repository,
                f"{chance.choice(_FOLDERS)}/{chance.choice(classes)}-{chance.randrange(100_000)}.png",
                " ".join(words.some(chance, chance.randrange(12))),
                "\n".join(_box(chance, name, classes) for name in classes),
                _types.one(chance),
                round(1 - chance.random() ** 4 / 2, 4),
                licence,
                language,
                width,
                int(width * chance.uniform(0.4, 1.4)),
                _FIRST_DAY + timedelta(seconds=chance.randrange(10 * 365 * 86_400)),
                (vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes(),
            )


def made_up_queries(number: int) -> Iterator[dict[str, Any]]:
    """Each has `text`, and a third also some of `type`, `licence`, `language` and `min_confidence`."""
    chance = random.Random(2)
    words, _ = _vocabulary()
    diagrams = list(made_up_diagrams(1000))
    for _ in range(number):
        diagram = chance.choice(diagrams)
        first, second = chance.sample(re.findall(r"^\w+$", diagram.text, re.MULTILINE), 2)
        member = chance.choice(re.findall(r"^[-+] (.*)", diagram.text, re.MULTILINE) or [first])
        at = chance.randrange(len(first))
        texts = {
            "common": words.one(chance),
            "two common": " ".join(words.some(chance, 2)),
            "rare": chance.choice(words.values),
            "one class": first,
            "two classes": f"{first} {second}",
            "phrase": '"' + " ".join(islice(re.findall(r"\w+", member), 2)) + '"',
            "exclusion": f"{words.one(chance)} -{words.one(chance)}",
            "slip": first[:at] + chance.choice(ascii_lowercase) + first[at + 1 :],
            "filters alone": "",
        }
        text = chance.choice(list(texts.values()))
        filters = {
            "type": diagram.type,
            "licence": diagram.licence or "MIT",
            "language": diagram.language or "Java",
            "min_confidence": 0.9,
        }
        count = chance.randint(1, 3) if not text or chance.random() < 0.25 else 0
        yield {"text": text, **dict(chance.sample(list(filters.items()), count))}


@cache
def _vocabulary() -> tuple[_Zipf, _Zipf]:
    """Words, and the names of members."""
    library = Path(sysconfig.get_path("stdlib"))
    files = sorted(file for pattern in ("*.py", "[!st]*/*.py") for file in library.glob(pattern))
    source = "\n".join(file.read_text("latin-1") for file in files)
    members = Counter(re.findall(r"(?:def |self\.)_*([a-z][a-z_]+[a-z])\b", source))
    words = Counter(word for member in members.elements() for word in member.split("_") if len(word) > 2)
    words.update(sorted(set(re.findall(r"\b[a-z]{4,12}\b", source))))
    camel = (re.sub(r"_+(.)", lambda match: match[1].upper(), member) for member, _ in members.most_common())
    return _Zipf([word for word, _ in words.most_common()]), _Zipf(list(camel))


def _class_name(chance: random.Random) -> str:
    return "".join(map(str.title, _vocabulary()[0].some(chance, chance.choice((1, 1, 2, 2, 2, 3)))))


def _box(chance: random.Random, name: str, classes: list[str]) -> str:
    lines = [name]
    for member in _vocabulary()[1].some(chance, chance.randrange(10)):
        kind = chance.choice(classes) if chance.random() < 0.2 else _value_types.one(chance)
        forms = "- {0}: {1}", "- {0}: {1}", "+ {0}(): {1}", "+ get{2}(): {1}", "+ set{2}({0}: {1})"
        lines.append(chance.choice(forms).format(member, kind, member[0].upper() + member[1:]))
    return "\n".join(lines)
