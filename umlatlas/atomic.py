"""Files that appear whole or not at all."""

import os
import uuid
from pathlib import Path


def scratch_beside(target: Path) -> Path:
    return target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")


def write_whole(target: Path, data: bytes, staging: Path | None = None) -> None:
    """The part-written file lies beside the target, or in the folder `staging` on the same disk."""
    scratch = scratch_beside(staging / target.name if staging else target)
    for folder in {target.parent, scratch.parent}:
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with scratch.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
