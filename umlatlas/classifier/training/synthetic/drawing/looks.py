"""The manners of modelling tools, and an author's departures from them."""

from dataclasses import dataclass, replace

from ..dice import Dice
from .fonts import families_showing

PASTELS = "#dae8fc", "#d5e8d4", "#ffe6cc", "#fff2cc", "#f8cecc", "#e1d5e7", "#f5f5f5", "#b1ddf0", "#ccffcc"
STRONG = "#4472c4", "#ed7d31", "#70ad47", "#1168bd", "#ffc000", "#5b9bd5", "#7e57c2", "#26a69a", "#444c5c"
_WIRES = "#000000", "#5b9bd5", "#a8c4e4", "#909090", "#bbbbbb", "#008200", "#ff0000"
_HANDWRITING = (
    "Comic Neue", "Humor Sans", "Comic Sans MS", "Because We Build", "Because We Connect", "Because We Create",
    "Because We Learn", "Because We Mentor", "Because We Organize", "Breip", "Dancing Script", "Delphine",
    "DkgHandwriting", "Klee One", "Rufscript", "Steve", "Tomson Talks",
)  # fmt: skip


@dataclass(frozen=True)
class Look:
    fonts: tuple[str, ...] = ("Liberation Sans", "Arial")
    fills: tuple[str, ...] = ("#ffffff",)
    fade: str = ""
    """The colour that a fill fades to, downwards or (`fades_across`) to the right."""
    fades_across: bool = False
    header: str = ""
    line: str = "#000000"
    wire: str = ""
    """The colour of edges, where it is not that of borders."""
    ink: str = "#000000"
    paper: str = "#ffffff"
    weight: float = 1
    border: float = 1
    """How many times as heavy as an edge."""
    radius: float = 0
    shadow: float = 0
    wobble: float = 0
    bold_names: bool = True
    member_icons: bool = False
    name_icons: bool = False
    guillemets: bool = True
    framed: float = 0.12
    gridded: float = 0.04
    watermark: str = ""
    slack: float = 0
    """Height that a box has beyond what its text needs."""
    # What follows is chosen afresh for each picture.
    padding: float = 6
    leading: float = 15
    smallest: complex = 80 + 36j
    wrap: float = 110
    marker: float = 10
    marker_width: float = 1
    bend: float = 0
    standoff: float = 0
    """The gap between the end of an edge and its node."""
    hops: bool = False
    shadow_depth: float = 0.22
    tinted_markers: bool = False
    centred_members: bool = False
    ruled_members: bool = False
    reading_arrows: bool = False
    dash: tuple[float, float] = (6, 4)
    depth: float = 10
    tabbed_components: bool = False
    names_in_tabs: bool = False
    slanted_tabs: bool = False
    shaded_sides: bool = False
    left_titles: bool = False
    ruled_rows: bool = False
    labels_on_lines: bool = False
    turned_labels: bool = False

    @property
    def family(self) -> str:
        return self.fonts[0]


TOOL_LOOKS = {
    "draw.io": Look(gridded=0.25, guillemets=False),
    "draw.io in colour": Look(fills=PASTELS, gridded=0.15, line="#444444"),
    "StarUML": Look(shadow=3, framed=0.5, gridded=0.15, watermark="UNREGISTERED"),
    "StarUML 1": Look(("DejaVu Sans Condensed", "Tahoma", "Open Sans"), ("#ffffb9",), line="#800000", guillemets=False),
    "Visual Paradigm": Look(
        fills=("#7acff5",), guillemets=False, framed=0.25, watermark="Community edition, not for commercial use"
    ),
    "Enterprise Architect": Look(
        ("Carlito", "Calibri"), ("#fdfaf7",), "#f0dcc4", True, line="#4a4038", shadow=3, framed=0.7
    ),
    "Astah": Look(fills=("#ffffcc",), bold_names=False, guillemets=False, framed=0.7),
    "Lucidchart": Look(line="#333333", ink="#333333", weight=1.8, radius=5, guillemets=False),
    "Visio": Look(("Carlito", "Calibri"), ("#ffffff", "#dde5f3"), header="#5b9bd5", line="#41719c"),
    "Office": Look(("Carlito", "Calibri"), STRONG, line="#2f528f", weight=1.3, bold_names=False),
    "Papyrus": Look(("Open Sans", "Segoe UI"), ("#fbfdfd",), "#c3d1d5", bold_names=False, member_icons=True),
    "MagicDraw": Look(
        fills=("#ffcc99", "#fff4b0"), fade="#ffffff", fades_across=True, line="#7a6a3a", shadow=2, framed=0.7
    ),
    "Umbrello": Look(("DejaVu Sans",), ("#ffffc0",), line="#ff0000"),
    "UMLet": Look(("DejaVu Sans", "Liberation Sans"), bold_names=False),
    "Rational Rose": Look(fills=("#ffffcc",), line="#990033", bold_names=False, member_icons=True, guillemets=False),
    "IntelliJ": Look(
        ("Roboto", "Open Sans"),
        ("#3c3f41",),
        header="#4e5254",
        line="#8c9094",
        ink="#cccccc",
        paper="#2b2b2b",
        member_icons=True,
    ),
    "pale": Look(
        ("DejaVu Sans Mono",), ("#fcfad8",), header="#ececd8", line="#d8d8d0", wire="#008200", ink="#208020",
        member_icons=True, name_icons=True, framed=0,
    ),
    "dim": Look(
        ("Roboto", "Open Sans"), ("#2b343c",), header="#34444c", line="#303c44", wire="#9aa5b0", ink="#80a8e8",
        paper="#263238", member_icons=True, name_icons=True, framed=0,
    ),
    "IntelliJ light": Look(
        ("Open Sans", "Segoe UI"), header="#e4e4e4", line="#c0c0c0", wire="#000082", member_icons=True, name_icons=True
    ),
    "Visual Studio": Look(("Open Sans", "Segoe UI"), header="#d3dcef", line="#716f64", radius=8, shadow=3, framed=0),
    "Ecore": Look(("Open Sans", "Segoe UI"), ("#ffffff",), "#fffcd8", radius=6, bold_names=False, framed=0, slack=32),
    "UML Designer": Look(("Open Sans", "DejaVu Sans"), fade="#ececec", line="#777777", shadow=2, framed=0, slack=34),
    "Doxygen": Look(fills=("#ffffff", "#ffffff", "#bfbfbf"), line="#191970", bold_names=False, framed=0),
    "MySQL Workbench": Look(("DejaVu Sans", "Tahoma"), header="#98bfda", line="#777777", radius=6, shadow=2),
    "Gliffy": Look(fills=("#e6eefa",), fade="#a9c0e4", line="#333333", radius=4, shadow=2, bold_names=False),
    "PlantUML": Look(
        ("DejaVu Sans", "Liberation Sans"), ("#f1f1f1",), line="#181818", border=0.6, radius=2.5, bold_names=False,
        member_icons=True, name_icons=True, framed=0, gridded=0,
    ),
    "PlantUML 1.2021": Look(
        ("DejaVu Sans", "Liberation Sans"), ("#fefece",), line="#a80036", border=1.5, shadow=4, bold_names=False,
        member_icons=True, name_icons=True, framed=0, gridded=0,
    ),
    "Mermaid": Look(("Open Sans", "Trebuchet MS"), ("#ececff",), line="#9370db", wire="#333333", framed=0, gridded=0),
    "ObjectAid": Look(
        fills=("#ffffce",), line="#808080", wire="#000000", radius=5, shadow=3, member_icons=True, name_icons=True
    ),
    "Dia": Look(("DejaVu Sans Mono", "Liberation Mono"), weight=1.7, guillemets=False),
    "flat": Look(("Roboto", "Open Sans"), PASTELS + STRONG, header="#444c5c", line="#777777", border=0, radius=4),
    "piStar": Look(fills=("#cdfecd",), border=2, framed=0, gridded=0),
    "OpenOME": Look(fills=("#d8f0d8",), line="#808080", wire="#b0b0b0", bold_names=False, framed=0),
    "textbook": Look(weight=1.4, framed=0.4),
    "print": Look(("Liberation Serif", "Times New Roman"), ("#ffffff", "#e8e8e8")),
    "dark": Look(fills=("#161616",), line="#e8e8e8", ink="#f0f0f0", paper="#121212", gridded=0.3),
    "whiteboard": Look(_HANDWRITING, ("#ffffff", *PASTELS[:3]), line="#1e1e1e", weight=1.5, wobble=1),
    "pen and paper": Look(
        _HANDWRITING, ("#e4e0d8",), line="#252a55", ink="#252a55", paper="#e4e0d8", weight=0.7, wobble=1.8,
        framed=0.02, gridded=0.1,
    ),
}  # fmt: skip
_POPULARITY = {
    "draw.io": 5, "Lucidchart": 2.5, "StarUML": 2.5, "Visual Paradigm": 2, "Astah": 1.5, "Papyrus": 1.5,
    "Umbrello": 0.5, "IntelliJ": 0.5, "dark": 0.7, "pen and paper": 0.7,
    "IntelliJ light": 0.3, "Visual Studio": 0.3, "Ecore": 0.3, "Doxygen": 0.3, "MySQL Workbench": 0.3,
    "dim": 0.4, "pale": 0.4, "piStar": 0.2, "OpenOME": 0.2,
}  # fmt: skip


def choose_look(dice: Dice, letter: str, tool: str) -> Look:
    """The look of `tool` or else of any tool, varied, in a font that has `letter`."""
    look = TOOL_LOOKS[tool or dice.weighted({name: _POPULARITY.get(name, 1) for name in TOOL_LOOKS})]
    legible = families_showing(letter)
    usual = [family for family in look.fonts if family in legible and dice.chance(0.85)]
    if look.paper == "#ffffff" and dice.chance(0.2):
        look = replace(
            look, fills=tuple(dice.sample(PASTELS + STRONG[:4], dice.randint(1, 3))), fade=dice.maybe(0.15, "#ffffff")
        )
    elif len(look.fills) > 1:
        look = replace(look, fills=tuple(dice.sample(look.fills, dice.randint(1, min(4, len(look.fills))))))
    family = dice.choice(usual or [each for each in legible if each not in _HANDWRITING] or legible or [""])
    return replace(
        look,
        fonts=(family,),
        wobble=look.wobble * dice.uniform(0.35, 1.5),
        border=look.border * dice.pick(1, 1, 1, 1, 1, 0.7, 1.6),
        name_icons=look.name_icons or (not look.wobble and dice.chance(0.12)),
        weight=look.weight * dice.pick(0.5, 0.7, 0.7, 1, 1, 1, 1, 1.4, 2),
        header=look.header or dice.maybe(0.1 * (not look.wobble), dice.choice(PASTELS + STRONG)),
        bold_names=look.bold_names ^ dice.chance(0.2),
        guillemets=look.guillemets ^ dice.chance(0.2) and family in families_showing("«"),
        slack=dice.uniform(0.3, 1.4) * (look.slack or dice.pick(0, 0, 0, 0, 0, 0, 25, 25, 70)),
        padding=dice.uniform(-1.5, 4.5) if look.wobble else dice.uniform(0, 9),
        leading=dice.pick(12, 13, 14, 15, 16, 18, 22, 26),
        smallest=complex(dice.uniform(50, 150), dice.uniform(26, 64))
        * dice.pick(0.3, 1, 0.3 if look.wobble else 1, 0.6),
        wrap=dice.uniform(75, 170),
        marker=dice.triangular(4, 16, 7) if look.wobble else dice.triangular(4, 22, 9.5),
        marker_width=dice.triangular(0.7, 1.6, 1),
        bend=dice.pick(0, 0, 0, 5, 12),
        standoff=dice.pick(0, 0, 0, 0, 1.5, 4),
        hops=dice.chance(0.15),
        wire=look.wire or dice.maybe(0.15 * (not look.wobble), dice.choice(_WIRES)),
        shadow=look.shadow * dice.uniform(0.5, 2) or dice.pick(*[0] * 12, 2, 4) * (not look.wobble),
        shadow_depth=dice.pick(0.08, 0.22, 0.22, 0.5, 0.9),
        tinted_markers=dice.chance(0.25),
        centred_members=dice.chance(0.1),
        ruled_members=dice.chance(0.08),
        reading_arrows=dice.chance(0.3),
        dash=dice.pick(
            (1, 1.3), (1.5, 2), (2, 2), (2, 4), (3, 3), (3, 3), (6, 2), (6, 4), (5, 5), (7, 7), (8, 5), (10, 8), (14, 5)
        ),
        depth=dice.uniform(6, 18),
        tabbed_components=dice.chance(0.35),
        names_in_tabs=dice.chance(0.35),
        slanted_tabs=dice.chance(0.25),
        shaded_sides=dice.chance(0.5),
        left_titles=dice.chance(0.3),
        ruled_rows=dice.chance(0.3),
        labels_on_lines=dice.chance(0.35),
        turned_labels=dice.chance(0.25),
    )
