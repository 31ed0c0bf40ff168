"""The docs agree with the code, and with each other."""

import re
import shlex
import subprocess
import sys
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
import typer
from markdown_it import MarkdownIt

from docs.reference import commands
from tests.support import ROOT
from umlatlas.cli.app import app

PAGES = [page for pattern in ("*.md", "[a-z]*/*.md", "[a-z]*/*/README.md") for page in ROOT.glob(pattern)]
every_page = pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
CLI = typer.main.get_command(app)


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text())
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors(page):
    """As GitHub makes them."""
    found = tokens(page)
    headings = [found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def command_lines(page):
    """Each call's words, and whether it stands in a block, where it must be complete."""
    for token in tokens(page):
        if token.type == "code_inline" or (token.type == "fence" and token.info in ("sh", "bash", "console", "")):
            text = token.content.replace("\\\n", " ")
            for call in re.finditer(
                r"(?m)(?:^|\$ |[|;&] |/bin/)(?:[A-Z_]+=\S+ )* *umlatlas +(.*?)(?= [|;&>#]|$)", text
            ):
                yield shlex.split(call[1]), token.type == "fence"


def fault_in(words, is_complete):
    command, words = CLI, list(words)
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        if (name := words.pop(0)).isupper():
            return None
        if not (command := command.commands.get(name)):
            return f"no command {name}"
    if not is_complete or "--help" in words or command is CLI:
        known = {"--", "--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}
        return next((f"no option {word}" for word in words if word.startswith("--") and word not in known), None)
    try:
        command.make_context("umlatlas", words)
    except typer.TyperException as error:
        return error.format_message()
    return None


def test_the_generated_references_are_fresh():
    cog = [sys.executable, "-m", "cogapp", "--check", "-P", "-I", "docs", "docs/commands.md", "docs/settings.md"]
    done = subprocess.run(cog, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, f"Run `make docs`.\n{done.stdout}{done.stderr}"


def test_every_command_option_and_argument_has_a_sentence_of_help():
    helps = {(name, each.name): each.help for name, command in commands() for each in (command, *command.params)}
    assert [key for key, text in helps.items() if not (text or "").endswith(".")] == []


@every_page
def test_links_lead_somewhere(page):
    broken = []
    for link in filter(None, (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))):
        if not (url := urlsplit(link)).scheme:
            target = (page.parent / unquote(url.path)).resolve() if url.path else page
            if not target.exists() or (url.fragment and unquote(url.fragment) not in anchors(target)):
                broken.append(link)
    assert broken == []


@every_page
def test_command_lines_parse(page):
    faults = {shlex.join(words): fault_in(words, is_complete) for words, is_complete in command_lines(page)}
    assert {line: fault for line, fault in faults.items() if fault} == {}


@pytest.mark.parametrize("line", ["serch x", "search --tipe class", "search --limit many", "show", "review nxt"])
def test_a_wrong_command_line_is_noticed(line, tmp_path):
    (page := tmp_path / "page.md").write_text(f"```sh\nls | umlatlas {line}  # so\n```")
    assert [bool(fault_in(*call)) for call in command_lines(page)] == [True]
