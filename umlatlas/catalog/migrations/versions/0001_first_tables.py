"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "changes",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("group_id", sa.String(64), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "collections",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("search", sa.JSON(none_as_null=True)),
        sa.Column("manifest", sa.String(64)),
        sa.Column("saved", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "crawls",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("fingerprint", sa.String(64)),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("last_rank", sa.BigInteger(), nullable=False),
        sa.Column("began", sa.DateTime(), nullable=False),
        sa.Column("active", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_crawls_fingerprint", "crawls", ["fingerprint"])
    op.create_table(
        "documents",
        sa.Column("id", sa.String(64), nullable=False),
        sa.Column("git_blob", sa.String(40), nullable=False),
        sa.Column("parts", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_documents_git_blob", "documents", ["git_blob"])
    op.create_table(
        "images",
        sa.Column("id", sa.String(64), nullable=False),
        sa.Column("git_blob", sa.String(40), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("format", sa.String(8)),
        sa.Column("width", sa.Integer()),
        sa.Column("height", sa.Integer()),
        sa.Column("type", sa.Text()),
        sa.Column("confidence", sa.Float()),
        sa.Column("probabilities", sa.JSON()),
        sa.Column("model", sa.Text()),
        sa.Column("wanted", sa.Boolean(), nullable=False),
        sa.Column("stored", sa.Boolean(), nullable=False),
        sa.Column("group_id", sa.String(64)),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_images_git_blob", "images", ["git_blob"])
    op.create_index("ix_images_group_id", "images", ["group_id"])
    op.create_table(
        "pauses",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "places",
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("content_id", sa.String(64)),
        sa.Column("found", sa.JSON()),
        sa.Column("checked", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("url"),
    )
    op.create_table(
        "removals",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("removed_as", sa.Text(), nullable=False),
        sa.Column("git_blob", sa.String(40)),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("removed", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_removals_git_blob", "removals", ["git_blob"])
    op.create_table(
        "repositories",
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("github_id", sa.BigInteger(), nullable=False),
        sa.Column("licence", sa.Text()),
        sa.Column("stars", sa.Integer()),
        sa.Column("language", sa.Text()),
        sa.Column("topics", sa.JSON()),
        sa.Column("fork", sa.Boolean()),
        sa.Column("private", sa.Boolean()),
        sa.Column("described", sa.DateTime()),
        sa.PrimaryKeyConstraint("address"),
    )
    op.create_index("ix_repositories_github_id", "repositories", ["github_id"])
    op.create_table(
        "samples",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("suggests", sa.Boolean(), nullable=False),
        sa.Column("unlabelled", sa.Boolean(), nullable=False),
        sa.Column("strata", sa.JSON(), nullable=False),
        sa.Column("drawn", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "schedules",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("cron", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("plan", sa.JSON(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("queue", sa.Boolean(), nullable=False),
        sa.Column("due", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "sources",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("named", sa.JSON(), nullable=False),
        sa.Column("repository", sa.Text()),
        sa.Column("is_open", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.JSON()),
        sa.Column("licence", sa.Text()),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("notes", sa.JSON()),
        sa.Column("moved_to", sa.BigInteger()),
        sa.Column("tried", sa.DateTime(), nullable=False),
        sa.Column("has_removed", sa.Boolean()),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key"),
    )
    op.create_index("ix_sources_repository", "sources", ["repository"])
    op.create_table(
        "corrections",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.Column("rater", sa.Text(), nullable=False),
        sa.Column("given", sa.DateTime(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("notation", sa.Text()),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("content", sa.Text()),
        sa.Column("description", sa.Text()),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_corrections_image_id", "corrections", ["image_id"])
    op.create_table(
        "fingerprints",
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.Column("phash", sa.String(16), nullable=False),
        sa.Column("band_0", sa.Integer(), nullable=False),
        sa.Column("band_1", sa.Integer(), nullable=False),
        sa.Column("band_2", sa.Integer(), nullable=False),
        sa.Column("aspect", sa.Float(), nullable=False),
        sa.Column("miniature", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.PrimaryKeyConstraint("image_id"),
    )
    op.create_index("ix_fingerprints_band_0", "fingerprints", ["band_0", "aspect"])
    op.create_index("ix_fingerprints_band_1", "fingerprints", ["band_1", "aspect"])
    op.create_index("ix_fingerprints_band_2", "fingerprints", ["band_2", "aspect"])
    op.create_table(
        "groups",
        sa.Column("id", sa.String(64), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=False),
        sa.Column("reviewed", sa.Boolean(), nullable=False),
        sa.Column("refuted", sa.Boolean()),
        sa.Column("kept", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["id"],
            ["images.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_groups_kept_type", "groups", ["kept", "type"])
    op.create_table(
        "kinships",
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.Column("other_id", sa.String(64), nullable=False),
        sa.Column("likeness", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.ForeignKeyConstraint(
            ["other_id"],
            ["images.id"],
        ),
        sa.PrimaryKeyConstraint("image_id", "other_id"),
    )
    op.create_index("ix_kinships_other_id", "kinships", ["other_id"])
    op.create_table(
        "labels",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("wanted", sa.Boolean(), nullable=False),
        sa.Column("rater", sa.Text(), nullable=False),
        sa.Column("given", sa.DateTime(), nullable=False),
        sa.Column("recorded", sa.DateTime(), nullable=False),
        sa.Column("is_vote", sa.Boolean(), nullable=False),
        sa.Column("batch", sa.String(32), nullable=False),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_labels_batch", "labels", ["batch"])
    op.create_index("ix_labels_image_id", "labels", ["image_id"])
    op.create_table(
        "matches",
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.Column("other_id", sa.String(64), nullable=False),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.ForeignKeyConstraint(
            ["other_id"],
            ["images.id"],
        ),
        sa.PrimaryKeyConstraint("image_id", "other_id"),
    )
    op.create_table(
        "members",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.Column("included", sa.Boolean(), nullable=False),
        sa.Column("entry", sa.JSON(none_as_null=True)),
        sa.ForeignKeyConstraint(
            ["collection"],
            ["collections.name"],
        ),
        sa.PrimaryKeyConstraint("collection", "image_id"),
    )
    op.create_index("ix_members_image_id", "members", ["image_id"])
    op.create_table(
        "models",
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("holder", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("type", sa.Text()),
        sa.Column("notation", sa.Text()),
        sa.Column("origin", sa.String(8)),
        sa.Column("summary", sa.Text()),
        sa.Column("content", sa.Text()),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.PrimaryKeyConstraint("image_id"),
    )
    op.create_index("ix_models_backlog", "models", ["version", "image_id"])
    op.create_index("ix_models_holder", "models", ["holder"])
    op.create_table(
        "readings",
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("holder", sa.Text()),
        sa.Column("method", sa.String(8)),
        sa.Column("error", sa.Text()),
        sa.Column("text", sa.Text()),
        sa.Column("related", sa.Boolean()),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.PrimaryKeyConstraint("image_id"),
    )
    op.create_index("ix_readings_backlog", "readings", ["version", "image_id"])
    op.create_index("ix_readings_holder", "readings", ["holder"])
    op.create_index("ix_readings_related", "readings", ["related"])
    op.create_table(
        "runs",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("crawl_id", sa.BigInteger(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("schedule", sa.Text()),
        sa.Column("holder", sa.Text()),
        sa.Column("limits", sa.JSON(), nullable=False),
        sa.Column("stored_bytes", sa.BigInteger(), nullable=False),
        sa.Column("started", sa.DateTime(), nullable=False),
        sa.Column("ended", sa.DateTime()),
        sa.Column("outcome", sa.Text()),
        sa.Column("new", sa.Integer()),
        sa.Column("gone", sa.Integer()),
        sa.Column("failed", sa.Integer()),
        sa.Column("visited", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["crawl_id"],
            ["crawls.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_runs_ended", "runs", ["ended"])
    op.create_table(
        "sampled",
        sa.Column("sample", sa.Text(), nullable=False),
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("stratum", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.ForeignKeyConstraint(
            ["sample"],
            ["samples.name"],
        ),
        sa.PrimaryKeyConstraint("sample", "image_id"),
    )
    op.create_index("ix_sampled_image_id", "sampled", ["image_id"])
    op.create_table(
        "sightings",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("image_id", sa.String(64)),
        sa.Column("error", sa.Text()),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("page_url", sa.Text()),
        sa.Column("commit", sa.String(64)),
        sa.Column("page", sa.Integer()),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("licence", sa.Text()),
        sa.Column("checkout", sa.Text()),
        sa.Column("first_seen", sa.DateTime(), nullable=False),
        sa.Column("last_seen", sa.DateTime(), nullable=False),
        sa.Column("gone", sa.DateTime()),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.ForeignKeyConstraint(
            ["source_id"],
            ["sources.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("source_id", "path", "image_id", name="uq_sightings_place"),
    )
    op.create_index("ix_sightings_image_id", "sightings", ["image_id"])
    op.create_table(
        "tasks",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("crawl_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("source", sa.JSON(), nullable=False),
        sa.Column("discovered", sa.Boolean(), nullable=False),
        sa.Column("rank", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("holder", sa.Text()),
        sa.Column("losses", sa.Integer(), nullable=False),
        sa.Column("cursor", sa.JSON()),
        sa.Column("source_id", sa.BigInteger()),
        sa.Column("urgency", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["crawl_id"],
            ["crawls.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("crawl_id", "key", name="uq_tasks_source"),
    )
    op.create_index("ix_tasks_owed", "tasks", ["crawl_id", "urgency"])
    op.create_index("ix_tasks_queue", "tasks", ["state", "crawl_id", "kind", "rank", "id"])
    op.create_index("ix_tasks_source_id", "tasks", ["source_id"])
    op.create_table(
        "uncompared",
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.PrimaryKeyConstraint("image_id"),
    )
    op.create_table(
        "vectors",
        sa.Column("image_id", sa.String(64), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["image_id"],
            ["images.id"],
        ),
        sa.PrimaryKeyConstraint("image_id"),
    )
