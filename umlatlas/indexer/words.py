"""Text into words, the same way for what is indexed and what is asked. No word holds ASCII punctuation or a space."""

import re
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_lowercase

from umlatlas.errors import UsageError
from umlatlas.indexer.identifiers import IDENTIFIER, Identifier, cut, is_cyrillic, stem
from umlatlas.indexer.interface import ROLES, Counted, Named, Query, Term
from umlatlas.indexer.structure import name_key, parse_count
from umlatlas.indexer.titles import Title, title_in

MAX_QUERY_LENGTH = 1000

NAME_SIGNS = _WHOLE, _TITLE = "§", "¶"
"""Before a whole identifier, and before a title. Such words only add to a hit's score."""
SIGN_WEIGHTS = {_WHOLE: 1, _TITLE: 2}
_STOP = "¦"
"""Where no phrase goes on."""
GAP = "·"
"""Between two compounds, so that `OrderItem` does not find `PurchaseOrder ItemList`."""
_NOTHING: Term = (("∅",),)

_SHORTEST_SLIPPED, _LONGEST_SLIPPED = 4, 64
_RUSSIAN_LETTERS = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
_LOOK_ALIKES = [
    pair[::way] for pair in (("rn", "m"), ("cl", "d"), ("vv", "w"), ("l", "1"), ("o", "0")) for way in (1, -1)
]
_TERM = re.compile(rf'(-?)(?:({"|".join(ROLES)}|classes):(?![:\s]|$))?(?:["“„]([^"“”]*)["“”]|(\S+))', re.IGNORECASE)


def words_of(text: str) -> list[str]:
    """The words in order; then, once each, the compounds run together and the signed names."""
    words: list[str] = []
    identifiers: list[Identifier] = []
    titles: list[Title] = []
    for line in text.splitlines():
        if on_line := identifiers_in(line):
            words += *in_order(on_line), _STOP
            identifiers += on_line
            titles += filter(None, [title_in(line)])
    names: list[Identifier | Title] = [*identifiers, *titles]
    for run in {run: None for name in names for run in name.runs}:
        words += run, _STOP
    words += {_WHOLE + name.spelling: None for name in names}
    words += {_TITLE + title.spelling: None for title in titles}
    return words


def parse_query(text: str) -> Query:
    """Every term must match. A quoted term is a phrase, `-term` excludes, and other punctuation only parts words.

    `class:`, `extends:` and `classes:` before a term ask about the structure instead.
    """
    if len(text) > MAX_QUERY_LENGTH:
        raise UsageError(f"A query may have at most {MAX_QUERY_LENGTH:,} characters. Keep its rarest words.")
    if re.search("[\ud800-\udfff]", text):
        raise UsageError("The query is not UTF-8. Set the terminal to UTF-8, and type it again.")
    wanted: dict[Term, str] = {}
    excluded: list[Term] = []
    structure: list[Named | Counted] = []
    for minus, key, quoted, bare in _TERM.findall(text):
        if (key := key.casefold()) == "classes":
            structure.append(parse_count(quoted or bare, not minus))
        elif key and (name := name_key(quoted or bare)):
            structure.append(Named(key, name, not minus))
        elif identifiers := identifiers_in(key or quoted or bare):
            spelling = "".join(identifier.spelling for identifier in identifiers)
            term = tuple(dict.fromkeys([tuple(in_order(identifiers)), (stem(spelling),)]))
            if minus:
                excluded.append(term)
            else:
                wanted[(*term, *((sign + spelling,) for sign in NAME_SIGNS))] = "" if quoted else spelling
    if text.strip() and not (wanted or excluded or structure):
        wanted[_NOTHING] = ""  # punctuation alone finds nothing, not everything
    return Query(tuple(wanted), tuple(excluded), structure=tuple(structure), spellings=tuple(wanted.values()))


def forgiving(query: Query) -> Query | None:
    """The query with a slip of one letter allowed in each bare term, if any is long enough.

    A term gains some hundreds of one-word phrases. They are stemmed last, as stems of near words can be far apart.
    """
    slips = [dict.fromkeys((stem(slip),) for slip in _slips(spelling)) for spelling in query.spellings]
    if not any(slips):
        return None
    terms = tuple(tuple(dict.fromkeys(term) | more) for term, more in zip(query.terms, slips, strict=True))
    return replace(query, terms=terms, spellings=())


def looser(query: Query) -> Iterator[Query]:
    """What to try in turn if nothing has the words: slips; then half of the bare words, as OCR loses some outright."""
    if slipped := forgiving(query):
        yield slipped
    loosest = slipped or query
    bare = frozenset(term for term, spelling in zip(loosest.terms, query.spellings, strict=True) if spelling)
    if len(bare) > 1:
        yield replace(loosest, spared=bare)


def identifiers_in(line: str) -> list[Identifier]:
    return [identifier for identifier in map(cut, IDENTIFIER.findall(line)) if identifier.parts]


def in_order(identifiers: list[Identifier]) -> list[str]:
    words: list[str] = []
    after_compound = False
    for _, parts, runs, _ in identifiers:
        if runs and after_compound:
            words.append(GAP)
        words += parts
        after_compound = bool(runs)
    return words


def _slips(word: str) -> Iterator[str]:
    letters = _RUSSIAN_LETTERS if is_cyrillic(word) else ascii_lowercase
    if sum(letter in letters for letter in word) < _SHORTEST_SLIPPED or len(word) > _LONGEST_SLIPPED:
        return
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        yield from (before + seen + after[len(meant) :] for meant, seen in _LOOK_ALIKES if after.startswith(meant))
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        yield from (before + letter + rest for letter in letters for rest in (after, after[1:]))
