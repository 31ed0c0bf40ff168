"""Diagrams with a time axis: sequences, timings and schedules."""

from dataclasses import dataclass
from datetime import date, timedelta

from ..words import Words, distinct


@dataclass(frozen=True)
class Message:
    source: int
    target: int
    text: str
    is_reply: bool = False


@dataclass(frozen=True)
class Fragment:
    operator: str
    guard: str
    first: int
    last: int


@dataclass(frozen=True)
class Interaction:
    participants: list[tuple[str, str]]
    """(name, shape)"""
    messages: list[Message]
    fragments: list[Fragment]


@dataclass(frozen=True)
class Lifeline:
    name: str
    states: list[str]
    changes: list[tuple[int, int]]
    """(tick, index of the state entered), from tick 0."""
    concise: bool


@dataclass(frozen=True)
class Timeline:
    lifelines: list[Lifeline]
    ticks: int


def interaction(words: Words, most_participants: int = 7, most_messages: int = 20) -> Interaction:
    dice = words.dice
    count = dice.count(2, most_participants)
    shapes = dice.pick(("box",), ("box",), ("box",), ("box", "boundary", "control", "entity"))
    names = distinct(dice.pick(words.instance, words.type_name, words.noun), count)
    participants = [(name, dice.choice(shapes)) for name in names]
    if dice.chance(0.5):
        participants[0] = (words.role(), "actor")
    phrase, replies = dice.pick(words.call, words.call, words.action), dice.pick(0.2, 0.9, 0.9)
    messages: list[Message] = []
    callers, wanted = [0], dice.count(2, most_messages)
    while len(messages) < wanted:
        current = callers[-1]
        if len(callers) > 1 and (current == count - 1 or dice.chance(0.4)):
            callers.pop()
            if dice.chance(replies):
                messages.append(Message(current, callers[-1], dice.pick(words.field, words.state)(), is_reply=True))
        elif messages and dice.chance(0.12):
            messages.append(Message(current, current, phrase()))
        else:
            callers.append(dice.pick(current + 1, dice.randint(current + 1, count - 1)))
            messages.append(Message(current, callers[-1], phrase()))
    fragments = [
        Fragment(dice.pick("alt", "loop", "opt", "par"), words.state().lower(), first, first + dice.randint(1, 3))
        for first in range(1, wanted - 3, 5)
        if dice.chance(0.35)
    ]
    return Interaction(participants, messages, fragments)


def timeline(words: Words) -> Timeline:
    dice = words.dice
    ticks, concise_share = dice.randint(10, 24), dice.pick(0, 0, 0.4, 0.4, 1)
    lifelines = []
    for name in distinct(dice.pick(words.noun, words.role, words.instance), dice.count(1, 4)):
        concise = dice.chance(concise_share)
        states = distinct(dice.pick(words.state, words.state, words.state, words.action), dice.randint(2, 5))
        moments = range(3, ticks - 2, 3) if concise else range(1, ticks)
        changes = [(0, dice.pick(0, len(states) - 1))]
        for tick in sorted(dice.sample(moments, min(len(moments), dice.randint(2, 6)))):
            changes.append((tick, (changes[-1][1] + dice.pick(1, -1, dice.randrange(1, len(states)))) % len(states)))
        lifelines.append(Lifeline(name, states, changes, concise))
    return Timeline(lifelines, ticks)


def calendar_day(day: int) -> date:
    return date(2024, 3, 4) + timedelta(day)


def schedule(words: Words) -> list[tuple[str, int, int]]:
    """The tasks of a Gantt chart, as (name, first day, days)."""
    tasks, day = [], 0
    for name in distinct(words.action, words.dice.count(3, 16)):
        days = words.dice.randint(2, 9)
        tasks.append((name, day, days))
        day += words.dice.pick(0, days // 2, days, days)
    return tasks
