"""Which words are the name, where no colon says so: `int count`, `count int`, or `date of birth`."""

import re

from umlatlas.notation.members.spelling import split_outside

_BUILT_IN = re.compile(
    r"(?i:u?int(?:eger|\d+)?|u?long|bool(?:ean)?|double|float\d*|w?char|varchar\d?|byte|str(?:ing)?|void|decimal|uuid"
    r"|guid|datetime|timestamp|bigint|bigdecimal|unsigned|signed|[iuf](?:8|16|32|64)|usize)"
    r"|short|auto|dict|Local(?:Date|Time|DateTime)|[EQ](?:String|Int|Boolean|Date|Double|Float)|\w+_t"
)
_TYPE_SYNTAX = re.compile(r"\w<.*>|\[\]|\w::\w|^[a-z_]\w*(?:\.\w+)+$|[\w>][*&]+$|\w\?$|^\(.*\)$|^map\[")
_USUAL_TYPES = re.compile(r"[A-Z]|Date|Time|List|Map|Object|Color|Point|Vector|File|Image|Node|Array|Task|Money")
_ENDS_A_PHRASE = re.compile(
    r"(?i)name|id|no|num|number|date|time|type|code|address|status|price|amount|details?|info|count|level|method|size"
)
_STARTS_A_PHRASE = re.compile(
    r"(?i)add|get|set|is|has|create|make|delete|remove|update|edit|view|show|check|search|find|send|print|calculate"
    r"|manage|cancel|place|select|generate|display|verify|save|log|sign|change|pay|first|last|total|max|min|new"
)
_ARRAY_SUFFIX = re.compile(r"(?:\[[^\[\]]*\])+$")


def is_surely_a_type(word: str) -> bool:
    return bool(_BUILT_IN.fullmatch(re.sub(r"\(\d[\d, ]*\)$", "", word)) or _TYPE_SYNTAX.search(word))


def name_and_type(text: str, is_code: bool, may_trail: bool) -> tuple[str, str]:
    """`is_code` says that a visibility or a keyword came with it, and `may_trail` that the type may come last."""
    text = re.sub(r" (?=[\[<])|(?<=\[) (?=\])", "", text)
    pointer = re.fullmatch(r"(.*[\w>\]]) ?([*&]+) ?([^\W\d]\w*(?:\[.*\])?)", text)
    if pointer and (" & " not in text or is_surely_a_type(pointer[1]) or (is_code and text[0].isupper())):
        return pointer[3], pointer[1] + pointer[2]
    words = [word for word in split_outside(text, " ") if word]
    if len(words) > 2 and words[1].isascii() and not words[2].isascii() and is_surely_a_type(words[0]):
        words = words[:2]  # a translation follows the name
    if len(words) < 2:
        return text, ""
    leading = next((place for place, word in enumerate(words[:-1]) if not is_surely_a_type(word)), len(words) - 1)
    if leading:
        return " ".join(words[leading:]), " ".join(words[:leading])
    last = words[-1]
    if may_trail and is_surely_a_type(last if last[0].isupper() else _ARRAY_SUFFIX.sub("", last)):
        return " ".join(words[:-1]), last
    if len(words) == 2 and _reads_as_declaration(words[0], _ARRAY_SUFFIX.sub("", last) or last, is_code):
        return last, words[0]
    if len(words) == 2 and may_trail and _reads_as_declaration(last, words[0], is_code=True) and not last.isupper():
        return (text, "") if _is_phrase(*words) else (words[0], last)
    return text, ""


def _reads_as_declaration(type_word: str, name: str, is_code: bool) -> bool:
    if not type_word[0].isupper() or (type_word.isupper() and len(type_word) > 1 and not name[0].islower()):
        return False
    if type_word.casefold() == name.casefold() or type_word.endswith("]"):
        return True
    if _is_phrase(type_word, name) and not _USUAL_TYPES.fullmatch(type_word):
        return False
    if name[0].isupper():
        return _is_compound(name) or (name.isupper() and len(name) > 3) or (is_code and _is_compound(type_word))
    is_alike = name.casefold().rstrip("s") in type_word.casefold()
    is_usual = _USUAL_TYPES.fullmatch(type_word) is not None
    return is_code or is_alike or is_usual or _is_compound(type_word) or _is_compound(name)


def _is_phrase(first: str, second: str) -> bool:
    if first.casefold() == second.casefold() or _is_compound(second):
        return False
    return bool(_STARTS_A_PHRASE.fullmatch(first) or (_ENDS_A_PHRASE.fullmatch(second) and not _is_compound(first)))


def _is_compound(word: str) -> bool:
    return bool(re.search(r"[a-z][A-Z]|_|^I[A-Z][a-z]", word))
