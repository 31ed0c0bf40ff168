"""What the writer and the reader of Ecore agree on."""

import keyword
import re
import unicodedata

from umlatlas.notation.model import ClassKind, RelationKind

ECORE = "http://www.eclipse.org/emf/2002/Ecore"
XMI = "http://www.omg.org/XMI"
XSI = "http://www.w3.org/2001/XMLSchema-instance"
XSI_TYPE = f"{{{XSI}}}type"

# The sources of annotations, which hold what Ecore has no place for.
DETAILS, RELATION, OPERATION = "umlatlas", "umlatlas/relation", "umlatlas/operation"

RELATION_TEXTS = "label", "source_multiplicity", "target_multiplicity", "source_role", "target_role"

BUILT_IN_TYPES = {
    "String": "EString",
    "int": "EInt",
    "Integer": "EIntegerObject",
    "long": "ELong",
    "Long": "ELongObject",
    "short": "EShort",
    "byte": "EByte",
    "char": "EChar",
    "float": "EFloat",
    "Float": "EFloatObject",
    "double": "EDouble",
    "Double": "EDoubleObject",
    "boolean": "EBoolean",
    "Boolean": "EBooleanObject",
    "Date": "EDate",
    "BigDecimal": "EBigDecimal",
    "BigInteger": "EBigInteger",
    None: "EJavaObject",
}

# pyecore makes Python classes and functions of what it loads, and these names would break them.
_RESERVED = re.compile(r"print|printed|self|mro|dyn_inst|default_value|e[A-Z]\w+")


def identifier(name: str) -> str:
    letters = "".join(letter if f"a{letter}".isidentifier() else " " for letter in unicodedata.normalize("NFKC", name))
    word = unicodedata.normalize("NFKC", "_".join(letters.split()).strip("_")) or "unnamed"
    word = word if word.isidentifier() else f"n{word}"
    return f"{word}_" if keyword.iskeyword(word) or _RESERVED.fullmatch(word) else word


def inheritance_kind(child_kind: ClassKind, parent_kind: ClassKind) -> RelationKind:
    """Ecore has supertypes only, and this is what one means unless an annotation says otherwise."""
    return "realization" if parent_kind == "interface" != child_kind else "generalization"
