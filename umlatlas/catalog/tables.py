"""The schema. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

Row = sa.Row[*tuple[Any, ...]]

metadata = sa.MetaData()
_ID = sa.String(64)
_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def now() -> datetime:
    """UTC without a zone, which is how SQLite hands times back."""
    return datetime.now(UTC).replace(tzinfo=None)


def stamp(time: datetime) -> str:
    return f"{time.isoformat(timespec='seconds')}Z"


def _index_of_few(name: str, column: str, condition: str) -> sa.Index:
    """Of the rows that meet a condition. The others cost it nothing."""
    return sa.Index(name, column, sqlite_where=sa.text(condition), postgresql_where=sa.text(condition))


sources = sa.Table(
    "sources",
    metadata,
    sa.Column("id", _SERIAL, primary_key=True),
    sa.Column("key", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.String(16), nullable=False),
    sa.Column("location", sa.Text, nullable=False),
    sa.Column("named", sa.JSON, nullable=False, comment="the `Source` that was last asked for"),
    sa.Column("repository", sa.Text, index=True, comment="its address in `repositories`; a wiki has its parent's"),
    sa.Column("is_open", sa.Boolean, nullable=False, comment="read over the network with no password or key"),
    sa.Column("revision", sa.JSON, comment="each COMMIT/PATH that the last complete visit covered"),
    sa.Column("licence", sa.Text, comment="by the licence files at its top"),
    sa.Column("state", sa.String(16), nullable=False),
    sa.Column("error", sa.Text),
    sa.Column("notes", sa.JSON),
    sa.Column("moved_to", sa.BigInteger, comment="the source that has taken over since a rename"),
    sa.Column("tried", sa.DateTime, nullable=False),
    sa.Column("has_removed", sa.Boolean, comment="it holds something that the atlas keeps out"),
    _index_of_few("ix_sources_moved", "moved_to", "moved_to IS NOT NULL"),
)

repositories = sa.Table(
    "repositories",
    metadata,
    sa.Column("address", sa.Text, primary_key=True, comment="its URL, in lower case"),
    sa.Column("github_id", sa.BigInteger, nullable=False, index=True),
    sa.Column("licence", sa.Text),
    sa.Column("stars", sa.Integer),
    sa.Column("language", sa.Text),
    sa.Column("topics", sa.JSON),
    sa.Column("fork", sa.Boolean),
    sa.Column("private", sa.Boolean),
    sa.Column("described", sa.DateTime, comment="null while only a list's brief entry is known"),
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
    _index_of_few("ix_images_failed", "id", "error IS NOT NULL"),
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

lost = sa.Table(
    "lost",
    metadata,
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), primary_key=True),
)

matches = sa.Table(
    "matches",
    metadata,
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), primary_key=True),
    sa.Column("other_id", _ID, sa.ForeignKey("images.id"), primary_key=True, index=True),
)

groups = sa.Table(
    "groups",
    metadata,
    sa.Column("id", _ID, sa.ForeignKey("images.id"), primary_key=True, comment="the copy that is shown"),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("confidence", sa.Float, nullable=False, index=True),
    sa.Column("reviewed", sa.Boolean, nullable=False),
    sa.Column("refuted", sa.Boolean, comment="raters are tied between types other than the model's"),
    sa.Column("kept", sa.Boolean, nullable=False),
    sa.Index("ix_groups_kept_type", "kept", "type"),
)

labels = sa.Table(
    "labels",
    metadata,
    sa.Column("id", _SERIAL, primary_key=True),
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), nullable=False, index=True),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("wanted", sa.Boolean, nullable=False, comment="the atlas has been told to keep this type"),
    sa.Column("rater", sa.Text, nullable=False),
    sa.Column("given", sa.DateTime, nullable=False),
    sa.Column("recorded", sa.DateTime, nullable=False, comment="later than `given` if it came in a sheet"),
    sa.Column("is_vote", sa.Boolean, nullable=False, comment="given without sight of others' labels; else a decision"),
    sa.Column("batch", sa.String(32), nullable=False, index=True, comment="what one undo takes back"),
)

samples = sa.Table(
    "samples",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("seed", sa.BigInteger, nullable=False),
    sa.Column("suggests", sa.Boolean, nullable=False, comment="raters see the model's verdict"),
    sa.Column("unlabelled", sa.Boolean, nullable=False, comment="drawn from the pictures that had no label"),
    sa.Column("strata", sa.JSON, nullable=False, comment="how many pictures each had"),
    sa.Column("drawn", sa.DateTime, nullable=False),
)

sampled = sa.Table(
    "sampled",
    metadata,
    sa.Column("sample", sa.Text, sa.ForeignKey("samples.name"), primary_key=True),
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), primary_key=True, index=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("stratum", sa.Text, nullable=False),
)

collections = sa.Table(
    "collections",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("search", sa.JSON(none_as_null=True)),
    sa.Column("manifest", _ID, comment="SHA-256 of the rows of the manifest that it was rebuilt from"),
    sa.Column("saved", sa.DateTime, nullable=False),
)

members = sa.Table(
    "members",
    metadata,
    sa.Column("collection", sa.Text, sa.ForeignKey("collections.name"), primary_key=True),
    sa.Column("image_id", _ID, primary_key=True, index=True, comment="one from a manifest may not have come yet"),
    sa.Column("included", sa.Boolean, nullable=False, comment="added, or else excluded"),
    sa.Column("entry", sa.JSON(none_as_null=True), comment="its row in a manifest, unless that was removed"),
)

kinships = sa.Table(
    "kinships",
    metadata,
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), primary_key=True),
    sa.Column("other_id", _ID, sa.ForeignKey("images.id"), primary_key=True, index=True, comment="the larger id"),
    sa.Column("likeness", sa.Double, nullable=False),
)

buckets = sa.Table(
    "buckets",
    metadata,
    sa.Column("key", _SERIAL, primary_key=True, autoincrement=False),
    sa.Column("tags", sa.LargeBinary, nullable=False, comment="the starts of the ids of diagrams with that key"),
)

removals = sa.Table(
    "removals",
    metadata,
    sa.Column("key", sa.Text, primary_key=True, comment="an image's id, or an address with all that lies under it"),
    sa.Column("removed_as", sa.Text, nullable=False, comment="the key of the best copy; else the key itself"),
    sa.Column("git_blob", sa.String(40), index=True, comment="null for an address"),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("removed", sa.DateTime, nullable=False),
)

sightings = sa.Table(
    "sightings",
    metadata,
    sa.Column("id", _SERIAL, primary_key=True),
    sa.Column("source_id", sa.BigInteger, sa.ForeignKey("sources.id"), nullable=False),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), index=True),
    sa.Column("error", sa.Text, comment="why there is no image; the next crawl tries again"),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("page_url", sa.Text),
    sa.Column("commit", sa.String(64)),
    sa.Column("page", sa.Integer, comment="in a document"),
    sa.Column("words", sa.Text, nullable=False),
    sa.Column(
        "licence", sa.Text, comment="by the nearest files at that commit; empty for none; null if GitHub may say"
    ),
    sa.Column("checkout", sa.Text, comment="the local git clone that holds a file in a folder"),
    sa.Column("first_seen", sa.DateTime, nullable=False),
    sa.Column("last_seen", sa.DateTime, nullable=False),
    sa.Column("gone", sa.DateTime, comment="when a complete visit first missed it"),
    sa.UniqueConstraint("source_id", "path", "image_id", name="uq_sightings_place"),
    _index_of_few("ix_sightings_failed", "source_id", "error IS NOT NULL"),
)

readings = sa.Table(
    "readings",
    metadata,
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), primary_key=True),
    sa.Column("version", sa.Integer, nullable=False, comment="of the reader; 0 while unread"),
    sa.Column("holder", sa.Text, comment="the lock of the process that is reading it"),
    sa.Column("method", sa.String(8)),
    sa.Column("error", sa.Text),
    sa.Column("text", sa.Text),
    sa.Column("related", sa.Boolean, comment="null until its kin have been sought, with this text"),
    sa.Index("ix_readings_backlog", "version", "image_id"),
    _index_of_few("ix_readings_held", "holder", "holder IS NOT NULL"),
    _index_of_few("ix_readings_unrelated", "image_id", "related IS NULL"),
    _index_of_few("ix_readings_failed", "image_id", "error IS NOT NULL"),
)

models = sa.Table(
    "models",
    metadata,
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), primary_key=True),
    sa.Column("version", sa.Integer, nullable=False, comment="of the reader of structure; 0 while it is owed"),
    sa.Column("holder", sa.Text, comment="the lock of the process that is reading it"),
    sa.Column("error", sa.Text),
    sa.Column("type", sa.Text, comment="the diagram's, when it was read"),
    sa.Column("notation", sa.Text, comment="what the reader took it for"),
    sa.Column("origin", sa.String(8), comment="picture or source"),
    sa.Column("summary", sa.Text, comment="the alt text"),
    sa.Column("content", sa.Text, comment="JSON; null if no model was found"),
    sa.Index("ix_models_backlog", "version", "image_id"),
    _index_of_few("ix_models_held", "holder", "holder IS NOT NULL"),
)

corrections = sa.Table(
    "corrections",
    metadata,
    sa.Column("id", _SERIAL, primary_key=True),
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), nullable=False, index=True),
    sa.Column("rater", sa.Text, nullable=False),
    sa.Column("given", sa.DateTime, nullable=False),
    sa.Column("width", sa.Integer, nullable=False, comment="of the copy in whose pixels its positions are"),
    sa.Column("notation", sa.Text),
    sa.Column("summary", sa.Text, nullable=False, comment="the alt text"),
    sa.Column("content", sa.Text, comment="a model, as JSON"),
    sa.Column("description", sa.Text, comment="or else a person's own words"),
)

vectors = sa.Table(
    "vectors",
    metadata,
    sa.Column("image_id", _ID, sa.ForeignKey("images.id"), primary_key=True),
    sa.Column("version", sa.Integer, nullable=False, comment="of the descriptor"),
    sa.Column("vector", sa.LargeBinary, nullable=False),
)

places = sa.Table(
    "places",
    metadata,
    sa.Column("url", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, nullable=False, comment="its own sign of change: file times, or HTTP validators"),
    sa.Column("content_id", _ID, comment="of an image or a document"),
    sa.Column("found", sa.JSON, comment="the links and images of a page or a sitemap"),
    sa.Column("checked", sa.DateTime, nullable=False),
)

documents = sa.Table(
    "documents",
    metadata,
    sa.Column("id", _ID, primary_key=True, comment="SHA-256 of the file"),
    sa.Column("git_blob", sa.String(40), nullable=False, index=True),
    sa.Column("parts", sa.JSON, nullable=False, comment="the image id, page and words of each picture"),
)

changes = sa.Table(
    "changes",
    metadata,
    sa.Column("id", _SERIAL, primary_key=True),
    sa.Column("group_id", _ID, nullable=False),
)

crawls = sa.Table(
    "crawls",
    metadata,
    sa.Column("id", _SERIAL, primary_key=True),
    sa.Column("fingerprint", _ID, index=True, comment="the same for the same command; null once it cannot go on"),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("last_rank", sa.BigInteger, nullable=False, comment="tasks that rank after it are left out"),
    sa.Column("began", sa.DateTime, nullable=False),
    sa.Column("active", sa.DateTime, nullable=False),
)

tasks = sa.Table(
    "tasks",
    metadata,
    sa.Column("id", _SERIAL, primary_key=True),
    sa.Column("crawl_id", sa.BigInteger, sa.ForeignKey("crawls.id"), nullable=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("kind", sa.String(16), nullable=False),
    sa.Column("source", sa.JSON, nullable=False),
    sa.Column("discovered", sa.Boolean, nullable=False, comment="by a listing; nobody named it"),
    sa.Column("rank", sa.BigInteger, nullable=False),
    sa.Column("state", sa.String(16), nullable=False, comment="waiting, working, done or failed"),
    sa.Column("holder", sa.Text, comment="the lock of the process that is working on it"),
    sa.Column("losses", sa.Integer, nullable=False, comment="how many holders have died"),
    sa.Column("cursor", sa.JSON, comment="how far a listing has got"),
    sa.Column("source_id", sa.BigInteger, index=True),
    sa.Column("urgency", sa.Integer, nullable=False, comment="above 0 while its metadata is owed"),
    sa.UniqueConstraint("crawl_id", "key", name="uq_tasks_source"),
    sa.Index("ix_tasks_queue", "state", "crawl_id", "kind", "rank", "id"),
    sa.Index("ix_tasks_owed", "crawl_id", "urgency"),
)

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", _SERIAL, primary_key=True),
    sa.Column("crawl_id", sa.BigInteger, sa.ForeignKey("crawls.id"), nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("schedule", sa.Text),
    sa.Column("holder", sa.Text, comment="null for a run that is queued for workers"),
    sa.Column("limits", sa.JSON, nullable=False),
    sa.Column("stored_bytes", sa.BigInteger, nullable=False),
    sa.Column("started", sa.DateTime, nullable=False),
    sa.Column("ended", sa.DateTime, index=True),
    sa.Column("outcome", sa.Text),
    *(sa.Column(name, sa.Integer) for name in ("new", "gone", "failed", "visited")),
)

schedules = sa.Table(
    "schedules",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("cron", sa.Text, nullable=False),
    sa.Column("timezone", sa.Text, nullable=False),
    sa.Column("plan", sa.JSON, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("queue", sa.Boolean, nullable=False),
    sa.Column("due", sa.DateTime, nullable=False),
)

pauses = sa.Table(
    "pauses",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("until", sa.Double, nullable=False, comment="seconds since 1970"),
)
