"""What a decoder process finds out about a file. Importing this loads no image library."""

from dataclasses import dataclass

from umlatlas.records import Verdict


@dataclass(frozen=True)
class Examination:
    verdict: Verdict | None = None
    format: str | None = None
    width: int = 0
    height: int = 0
    phash: int | None = None
    miniature: bytes = b""
    vector: bytes | None = None
    error: str | None = None


@dataclass(frozen=True)
class Candidate:
    """One side of a comparison. `file` is None where the pixels were not kept."""

    id: str
    width: int
    height: int
    miniature: bytes
    file: str | None


@dataclass(frozen=True)
class ModelInfo:
    version: str
    labels: tuple[str, ...]
