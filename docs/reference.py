"""The generated parts of commands.md and settings.md. `make docs` runs cog, which calls these."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

from typer.main import get_command

from umlatlas.cli.app import app
from umlatlas.settings import Settings, described


def commands(group: Any = None, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each command, by the words that call it."""
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path}{name} ")
        else:
            yield f"{path}{name}", command


def print_commands() -> None:
    users: dict[str, dict[str, list[Any]]] = {}
    for name, command in commands():
        for each in command.params:
            users.setdefault(each.rich_help_panel or "", {}).setdefault(name, []).append(each)
    shared = {title: by_command for title, by_command in users.items() if title and len(by_command) > 1}
    for name, command in sorted(commands()):
        own = [each for each in command.params if each.rich_help_panel not in shared]
        usage = " ".join([name, *(_in_usage(each) for each in own if each.required or _is_argument(each))])
        print(f"### {name}\n\n`umlatlas {usage}`\n\n{command.help}\n")
        links = [f"[{title}](#{_anchor(title)})" for title, by_command in shared.items() if name in by_command]
        if common := [f"`{each.opts[0]}`" for each in own if _is_common(each)] + links:
            print(f"Also takes: {', '.join(common)}.\n")
        _print_parameters(each for each in own if not _is_common(each))
    print("## Shared options\n")
    _print_parameters({each.name: each for _, one in commands() for each in one.params if _is_common(each)}.values())
    for title, by_command in shared.items():
        print(f"### {title}\n\nFor {', '.join(f'`{name}`' for name in by_command)}.\n")
        _print_parameters(next(iter(by_command.values())))


def print_settings() -> None:
    flags = {each.help: each.opts[0] for _, command in commands() for each in command.params}
    rows = []
    for setting in fields(Settings):
        about, default = described(setting.name)
        rows.append(
            (
                f"`{setting.name}`",
                f"`{flags[about]}`" if about in flags else "",
                "off" if setting.type is bool else default,
                about,
            )
        )
    _print_table(("name", "flag", "default", "meaning"), rows)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _is_common(parameter: Any) -> bool:
    common = {"Print JSON Lines.", *(described(name)[0] for name in ("data", "model", "device", "workers"))}
    return parameter.help in common


def _anchor(title: str) -> str:
    return title.lower().replace(",", "").replace(" ", "-")


def _in_usage(parameter: Any) -> str:
    if not _is_argument(parameter):
        return f"{parameter.opts[0]} {parameter.metavar}"
    word = parameter.metavar + "..." * (parameter.nargs != 1)
    return word if parameter.required else f"[{word}]"


def _print_parameters(parameters: Iterable[Any]) -> None:
    rows = []
    for each in parameters:
        names = "" if _is_argument(each) else ", ".join([*each.opts, *each.secondary_opts])
        is_shown = each.default is not None and each.default is not False
        default = each.show_default if isinstance(each.show_default, str) else str(each.default) if is_shown else ""
        call = f"{names} {each.metavar or ''}".strip()
        rows.append((f"`{call}`", default, each.help + " May be repeated." * each.multiple))
    if rows:
        _print_table(("", "default", "meaning"), rows)


def _print_table(headings: tuple[str, ...], rows: list[Any]) -> None:
    for row in headings, ["---"] * len(headings), *rows:
        print("|", " | ".join(cell.replace("|", "\\|") for cell in row), "|")
    print()
