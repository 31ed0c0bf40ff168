"""The SPDX id of a licence file, spelled as GitHub spells it."""

import re

UNKNOWN = "NOASSERTION"

_FILE_NAME = re.compile(r"(un)?licen[cs]e(\.(md|txt|rst))?|copying(\.lesser)?(\.(md|txt))?", re.IGNORECASE)
_BSD = "redistribution and use in source and binary forms"
_CC = (
    ("CC-BY-NC-ND-4.0", "noncommercial noderivatives "),
    ("CC-BY-NC-SA-4.0", "noncommercial sharealike "),
    ("CC-BY-NC-4.0", "noncommercial "),
    ("CC-BY-ND-4.0", "noderivatives "),
    ("CC-BY-SA-4.0", "sharealike "),
    ("CC-BY-4.0", ""),
)
# Each has a limit on length, since a longer file adds terms or other licences and must not pass for this one.
_LICENCES = (
    ("MIT", "hereby granted free of charge to any person.* this permission notice .*shall be included", 1300),
    ("ISC", "permission to use copy modify and (or )?distribute this software for any purpose with or without", 950),
    ("BSD-3-Clause", f"{_BSD}(?!.*advertising).* to endorse or promote", 1750),
    ("BSD-2-Clause", f"{_BSD}(?!.*advertising).* in binary form must reproduce", 1450),
    ("Unlicense", "this is free and unencumbered software", 1350),
    ("Apache-2.0", "^.{0,200}apache license version 2 0 january 2004", 10_900),
    ("Apache-2.0", "licensed under the apache license version 2 0", 800),
    ("AGPL-3.0", "^.{0,200}gnu affero general public license version 3", 36_000),
    ("LGPL-3.0", "^.{0,200}gnu lesser general public license version 3", 44_000),
    ("LGPL-2.1", "^.{0,200}gnu lesser general public license version 2 1", 27_000),
    ("GPL-3.0", "^.{0,200}gnu general public license version 3", 36_000),
    ("GPL-2.0", "^.{0,200}gnu general public license version 2", 19_000),
    ("MPL-2.0", "^.{0,200}mozilla public license version 2 0", 16_000),
    ("EPL-2.0", "^.{0,200}eclipse public license v 2 0", 14_500),
    ("EPL-1.0", "^.{0,200}eclipse public license v 1 0", 11_500),
    ("CC0-1.0", "^.{0,200}cc0 1 0 universal", 7200),
    *((name, f"^.{{0,200}}attribution {terms}4 0 international", 21_000) for name, terms in _CC),
)
_RESTRICTION = re.compile("commons clause|non ?commercial|not evil")


def is_licence_file(path: str) -> bool:
    return _FILE_NAME.fullmatch(path) is not None


def licence_of(file: bytes) -> str:
    words = " ".join(re.findall(r"[a-z0-9]+", file[:100_000].decode(errors="replace").lower()))
    name = next(
        (name for name, mark, longest in _LICENCES if len(words) <= longest and re.search(mark, words)), UNKNOWN
    )
    return UNKNOWN if not re.search("GPL|-NC", name) and _RESTRICTION.search(words) else name
