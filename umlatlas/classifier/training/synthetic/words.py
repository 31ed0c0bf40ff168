"""Names and phrases in one language and one author's manner."""

from collections.abc import Callable

from . import vocabulary
from .dice import Dice


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def pascal(text: str) -> str:
    return "".join(capital(word) for word in text.split())


def distinct(make: Callable[[], str], count: int) -> list[str]:
    """That many different names; a repeat gets a number."""
    names: list[str] = []
    for index in range(count):
        name = next((name for name in (make() for _ in range(4)) if name not in names), None)
        names.append(name or f"{make()}{index}")
    return names


class Words:
    def __init__(self, dice: Dice, language: vocabulary.Language) -> None:
        self.dice = dice
        self.language = language
        self.yes, self.no, self.start, self.end = map(
            dice.pick(capital, str.lower, str.upper), language.yes_no_start_end
        )
        self._snake_case = dice.chance(0.25)
        self._technical = dice.pick(0, 0, 0.3, 0.7)
        self._colon = dice.pick(" : ", ": ", ":")

    def identifier(self, text: str) -> str:
        return text.replace(" ", "_") if self._snake_case else text[:1] + pascal(text)[1:]

    def noun(self) -> str:
        return capital(self.dice.choice(self.language.nouns))

    def type_name(self) -> str:
        return pascal(self.noun()) + self.dice.maybe(self._technical, self.dice.choice(vocabulary.CLASS_SUFFIXES))

    def role(self) -> str:
        return capital(self.dice.choice(self.language.roles))

    def state(self) -> str:
        return capital(self.dice.choice(self.language.states))

    def link(self) -> str:
        return self.dice.choice(self.language.links)

    def field(self) -> str:
        return self.identifier(self.dice.choice(self.language.fields))

    def action(self) -> str:
        detail = self.dice.maybe(0.3, " " + self.dice.choice(self.language.fields))
        return f"{capital(self.dice.choice(self.language.verbs))} {self.noun().lower()}{detail}"

    def question(self) -> str:
        return f"{self.noun()} {self.state().lower()}?"

    def sentence(self) -> str:
        return f"{self.role()} {self.link()} {self.noun().lower()}. {self.action()}."

    def typed(self, name: str, type_name: str) -> str:
        return f"{name}{self._colon}{type_name}".strip()

    def instance(self) -> str:
        kind = self.type_name()
        return self.typed(self.dice.pick("", kind.lower(), f"{kind[0].lower()}{self.dice.randint(1, 3)}"), kind)

    def call(self) -> str:
        name = self.identifier(self.dice.choice(self.language.verbs) + self.dice.maybe(0.7, " " + self.noun().lower()))
        return f"{name}({self.dice.maybe(0.35, self.field())})"

    def value(self) -> str:
        dice = self.dice
        date = f"{dice.randint(1990, 2025)}-0{dice.randint(1, 9)}-{dice.randint(10, 28)}"
        texts = f'"{dice.choice(vocabulary.PEOPLE)}"', f'"{self.noun()}"'
        return dice.pick(*texts, date, self.number(), self.number(), dice.pick("true", "12.5"))

    def number(self) -> str:
        return str(self.dice.randint(0, self.dice.pick(99, 9999)))

    def protocol(self) -> str:
        return self.dice.choice(vocabulary.PROTOCOLS)

    def module(self) -> str:
        return self.dice.choice(vocabulary.MODULES) if self.dice.chance(0.6) else self.noun()

    def machine(self) -> str:
        return self.dice.choice(vocabulary.MACHINES)
