"""The SPDX id of a licence file, spelled as GitHub spells it, and which files hold for a picture."""

import re
from collections import defaultdict
from collections.abc import Iterator

UNKNOWN = "NOASSERTION"

_NAME = r"(?:(?:UN|MIT-)?LICEN[CS]E|COPYING)"
# In capitals it may end in anything, as LICENSE.docs does. Otherwise license.py and license-check.js would count.
_FILE_NAME = re.compile(rf"{_NAME}([-_.].*)?|(?i:{_NAME}([-_.].*)?\.(md|markdown|txt|rst|adoc)|{_NAME}([-_][^.]*)?)")
_BSD = "redistribution and use in source and binary forms"
_APACHE_END = "(additional liability|end of terms and conditions|limitations under the license)"
_LINK = r"( for more information please (refer to|see)( \w+){1,9})?"
_PERMISSIVE = (  # how each opens and ends, and the most letters from there to the end of the file
    ("MIT", "permission is hereby granted free of charge.* shall be included", "dealings in the software", 1040),
    ("ISC", "permission to use copy modify and (or )?distribute .* provided that the above", "of this software", 720),
    ("BSD-3-Clause", f"{_BSD}(?!.*(advertising|patent)).* to endorse or promote", "of such damages?", 1520),
    ("BSD-2-Clause", f"{_BSD}(?!.*(advertising|patent)).* in binary form must reproduce", "of such damages?", 1260),
    ("Unlicense", "this is free and unencumbered software", f"dealings in the software{_LINK}", 1220),
    ("Apache-2.0", "apache license version 2 0 january 2004", _APACHE_END, 10_150),
    ("Apache-2.0", "licensed under the apache license version 2 0", _APACHE_END, 540),
    ("CC0-1.0", "cc0 1 0 universal", f"use of the work{_LINK}", 7200),
    ("CC-BY-4.0", "attribution 4 0 international", r"contacted at creativecommons org", 21_000),
)
_CC = (
    ("CC-BY-NC-ND-4.0", "noncommercial noderivatives"),
    ("CC-BY-NC-SA-4.0", "noncommercial sharealike"),
    ("CC-BY-NC-4.0", "noncommercial"),
    ("CC-BY-ND-4.0", "noderivatives"),
    ("CC-BY-SA-4.0", "sharealike"),
)
_OTHERS = (  # its title, and the most letters in the file
    ("AGPL-3.0", "gnu affero general public license version 3", 36_000),
    ("LGPL-3.0", "gnu lesser general public license version 3", 44_000),
    ("LGPL-2.1", "gnu lesser general public license version 2 1", 27_000),
    ("GPL-3.0", "gnu general public license version 3", 36_000),
    ("GPL-2.0", "gnu general public license version 2", 19_000),
    ("MPL-2.0", "mozilla public license version 2 0", 16_000),
    ("EPL-2.0", "eclipse public license v 2 0", 14_500),
    ("EPL-1.0", "eclipse public license v 1 0", 11_500),
    *((name, f"attribution {terms} 4 0 international", 21_000) for name, terms in _CC),
)
_RESTRICTION = re.compile(r"commons clause|non ?commercial|not evil|\bcc by n[cd]\b")
_EXCEPTION = re.compile(r"\b(images|pictures|diagrams|figures|screenshots|artwork|assets|not covered|cc by sa)\b")
_HEADING = re.compile(r".{0,60}?(\b(copyright|c|\d{4})\b.{0,300})?")
_TERMS = re.compile(r"\b(not|no|only|except\w*|exclud\w+|appl(y|ies)|prohibited|proprietary|unless|use|docs?)\b")
_MOST_LETTERS = 50_000


def is_licence_file(path: str) -> bool:
    return _FILE_NAME.fullmatch(path.rpartition("/")[2]) is not None


def folders_above(path: str) -> Iterator[str]:
    """Nearest first. The last is the empty one, the top of the repository."""
    while path:
        yield (path := path.rpartition("/")[0])


def licence_of(file: bytes) -> str | None:
    """UNKNOWN if terms are added to it. None for a text that is not known here, though GitHub may know it."""
    words = " ".join(re.findall(r"[a-z0-9]+", file[: 2 * _MOST_LETTERS].decode(errors="replace").lower()))
    if len(words) > _MOST_LETTERS:
        return UNKNOWN
    is_restricted = _RESTRICTION.search(words)
    for name, title, longest in _OTHERS:
        if re.match(f".{{0,200}}{title}", words):
            is_changed = len(words) > longest or (is_restricted and not re.search("GPL|-NC", name))
            return UNKNOWN if is_changed else name
    if is_restricted or _EXCEPTION.search(words):
        return UNKNOWN
    for name, opening, ending, longest in _PERMISSIVE:
        if found := re.search(opening, words):
            heading, body = words[: found.start()].strip(), words[found.start() :]
            is_plain = _HEADING.fullmatch(heading) and not _TERMS.search(heading)
            return name if is_plain and len(body) <= longest and re.search(f"{ending}$", body) else UNKNOWN
    return None


class Licences:
    """Those of one commit, by folder."""

    def __init__(self) -> None:
        self._named: dict[str, set[str | None]] = defaultdict(set)

    def read(self, path: str, file: bytes) -> None:
        self._named[path.rpartition("/")[0]].add(licence_of(file))

    @property
    def at_the_top(self) -> str | None:
        return _together(self._named.get("", {None}))

    def of(self, path: str) -> str | None:
        """The nearest files decide. None leaves it to GitHub, whose answer is about the files at the top."""
        nearest = next((folder for folder in folders_above(path) if folder in self._named), "")
        return _together(self._named[nearest]) or UNKNOWN if nearest else self.at_the_top


def _together(named: set[str | None]) -> str | None:
    if len(named) == 1:
        return next(iter(named))
    if named == {"GPL-3.0", "LGPL-3.0"}:  # the lesser licence is an addition to the other, and comes with it
        return "LGPL-3.0"
    if named <= {name for name, *_ in _PERMISSIVE}:
        return "CC-BY-4.0" if "CC-BY-4.0" in named else min(map(str, named))  # beside one for code, it is for pictures
    return UNKNOWN
