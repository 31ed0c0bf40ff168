"""The schema. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

Row = sa.Row[*tuple[Any, ...]]

metadata = sa.MetaData()
_ID = sa.String(64)


def now() -> datetime:
    """UTC without a zone, which is how SQLite hands times back."""
    return datetime.now(UTC).replace(tzinfo=None)


sources = sa.Table(
    "sources",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("key", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.String(16), nullable=False),
    sa.Column("location", sa.Text, nullable=False),
    sa.Column("revision", sa.Text, comment="what the last complete crawl covered"),
    sa.Column("error", sa.Text),
    sa.Column("tried", sa.DateTime, nullable=False),
)

images = sa.Table(
    "images",
    metadata,
    sa.Column("id", _ID, primary_key=True, comment="SHA-256 of the file"),
    sa.Column("git_blob", sa.String(40), nullable=False, index=True),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("error", sa.Text, comment="set when the file is no picture; most other columns are then null"),
    sa.Column("format", sa.String(8)),
    sa.Column("width", sa.Integer),
    sa.Column("height", sa.Integer),
    sa.Column("type", sa.Text),
    sa.Column("confidence", sa.Float),
    sa.Column("probabilities", sa.JSON),
    sa.Column("model", sa.Text),
    sa.Column("wanted", sa.Boolean, nullable=False, comment="the crawl was keeping its type"),
    sa.Column("stored", sa.Boolean, nullable=False),
    sa.Column("group_id", _ID, index=True),
)

fingerprints = sa.Table(
    "fingerprints",
    metadata,
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), primary_key=True),
    sa.Column("phash", sa.String(16), nullable=False),
    *(sa.Column(f"band_{band}", sa.Integer, nullable=False) for band in range(3)),
    sa.Column("aspect", sa.Float, nullable=False, comment="log(width / height)"),
    sa.Column("miniature", sa.LargeBinary, nullable=False),
    *(sa.Index(f"ix_fingerprints_band_{band}", f"band_{band}", "aspect") for band in range(3)),
)

uncompared = sa.Table(
    "uncompared",
    metadata,
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), primary_key=True),
)

matches = sa.Table(
    "matches",
    metadata,
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), primary_key=True),
    sa.Column("other_id", _ID, sa.ForeignKey("images.id"), primary_key=True),
)

groups = sa.Table(
    "groups",
    metadata,
    sa.Column("id", _ID, sa.ForeignKey("images.id"), primary_key=True, comment="the copy that is shown"),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("confidence", sa.Float, nullable=False),
    sa.Column("reviewed", sa.Boolean, nullable=False),
    sa.Column("kept", sa.Boolean, nullable=False),
)

labels = sa.Table(
    "labels",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), nullable=False, index=True),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("wanted", sa.Boolean, nullable=False, comment="the atlas has been told to keep this type"),
    sa.Column("rater", sa.Text, nullable=False),
    sa.Column("given", sa.DateTime, nullable=False),
)

sightings = sa.Table(
    "sightings",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("source_id", sa.Integer, sa.ForeignKey("sources.id"), nullable=False),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), index=True),
    sa.Column("error", sa.Text, comment="why there is no image; the next crawl tries again"),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("page_url", sa.Text),
    sa.Column("commit", sa.String(64)),
    sa.Column("version", sa.Text, comment="the source's own sign of change: file times, or HTTP validators"),
    sa.Column("words", sa.Text, nullable=False),
    sa.Column("first_seen", sa.DateTime, nullable=False),
    sa.Column("last_seen", sa.DateTime, nullable=False),
    sa.UniqueConstraint("source_id", "path", "image_id", name="uq_sightings_place"),
)

pages = sa.Table(
    "pages",
    metadata,
    sa.Column("url", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("found", sa.JSON, nullable=False, comment="its links and images, for when it answers 304"),
)

outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("group_id", _ID, nullable=False),
)
