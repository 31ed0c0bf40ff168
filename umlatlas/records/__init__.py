"""What an atlas answers with. `dataclasses.asdict` of any of these is what `--json` prints."""

# ruff: noqa: F403
from umlatlas.records.crawls import *
from umlatlas.records.curation import *
from umlatlas.records.diagrams import *
from umlatlas.records.scores import *
from umlatlas.records.upkeep import *
from umlatlas.records.work import *
