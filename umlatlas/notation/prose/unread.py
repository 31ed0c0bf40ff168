"""The words for a picture whose structure is not read."""

from umlatlas.labels import UML
from umlatlas.notation.names import one_line
from umlatlas.notation.prose.description import Description, Section, shortened
from umlatlas.notation.prose.english import capitalised, listed, with_article

_NOUNS = {
    "istar": "iStar goal model",
    "er": "entity-relationship diagram",
    "bpmn": "BPMN diagram",
    "other_diagram": "diagram",
    "photo": "photograph",
}


def describe_unread(diagram_type: str, text: str | None) -> Description:
    """`diagram_type` is one of the labels. `text` has a line for each piece of text, and is None while unread."""
    spoken = diagram_type.replace("_", " ")
    noun = f"UML {spoken} diagram" if diagram_type in UML else _NOUNS.get(diagram_type, spoken)
    lines = list(filter(None, map(one_line, (text or "").splitlines())))
    opening = listed([f"“{shortened(line)}”" for line in list(dict.fromkeys(lines))[:3]])
    summary = f"{capitalised(noun) if noun[1].islower() else noun}{opening and f' whose text begins {opening}'}."
    about = [
        f"This picture appears to be {with_article(noun)}. Its text was machine-read, and may be wrong or incomplete.",
        "Its structure was not read, so nothing here says what is connected to what.",
    ]
    nothing = "Its text has not been read yet." if text is None else "No text was found."
    return Description(
        f"{summary} Machine-read, without its structure.",
        [Section("About this description", about), Section("Text, in reading order", lines or [nothing])],
    )
