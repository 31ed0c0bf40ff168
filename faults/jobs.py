"""A command with the atlas that it starts from, and what it must come to whatever befalls it."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from faults.commands import Command, expect_no_orphans
from faults.state import ATLAS, State, expect_same, state_of
from umlatlas import layout


@dataclass(frozen=True)
class Job:
    arguments: Sequence[str]
    before: Path | None = None
    """A folder whose atlas it starts from."""
    settings: Mapping[str, str] = field(default_factory=dict)

    def prepare(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        if self.before:
            shutil.copytree(self.before / ATLAS, folder / ATLAS, ignore=shutil.ignore_patterns(layout.LOCKS))

    def start(self, folder: Path, under: Sequence[str] = ()) -> Command:
        return Command(folder, self.arguments, self.settings, under)

    def run(self, folder: Path) -> None:
        with self.start(folder) as command:
            command.succeeds()

    def state(self, folder: Path) -> State:
        return state_of(folder, self.settings)

    def undisturbed(self, folder: Path) -> State:
        self.prepare(folder)
        self.run(folder)
        return self.state(folder)

    def expect_clean(self, folder: Path) -> None:
        """`check` looks at a copy, so that the rerun meets all that the fault left."""
        if "UMLATLAS_DATABASE_URL" in self.settings or (folder / ATLAS / layout.CATALOG).exists():
            with TemporaryDirectory(dir=folder.parent) as copy:
                shutil.copytree(folder / ATLAS, Path(copy, ATLAS))
                Job(["check"], settings=self.settings).run(Path(copy))

    def expect_recovery(self, folder: Path, wanted: State) -> None:
        """Once the cause is gone."""
        expect_no_orphans(folder)
        self.expect_clean(folder)
        self.run(folder)
        expect_same(self.state(folder), wanted)
