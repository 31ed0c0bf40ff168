"""Buckets for the search for revisions, the list of lost files, and indexes in the place of scans."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "buckets",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True, autoincrement=False),
        sa.Column("tags", sa.LargeBinary(), nullable=False),
    )
    op.create_table("lost", sa.Column("image_id", sa.String(64), sa.ForeignKey("images.id"), primary_key=True))
    for table, column in (("readings", "related"), ("readings", "holder"), ("models", "holder")):
        op.drop_index(f"ix_{table}_{column}", table)
    op.execute("UPDATE readings SET related = NULL")  # so the next crawl, `read` or export fills the buckets
    op.execute("DELETE FROM vectors")  # the descriptor has new weights
    op.execute("INSERT INTO changes (group_id) SELECT id FROM groups WHERE kept")
    op.create_index("ix_groups_confidence", "groups", ["confidence"])
    op.create_index("ix_matches_other_id", "matches", ["other_id"])
    for name, table, column, condition in (
        ("ix_readings_unrelated", "readings", "image_id", "related IS NULL"),
        ("ix_readings_failed", "readings", "image_id", "error IS NOT NULL"),
        ("ix_readings_held", "readings", "holder", "holder IS NOT NULL"),
        ("ix_models_held", "models", "holder", "holder IS NOT NULL"),
        ("ix_sources_moved", "sources", "moved_to", "moved_to IS NOT NULL"),
        ("ix_images_failed", "images", "id", "error IS NOT NULL"),
        ("ix_sightings_failed", "sightings", "source_id", "error IS NOT NULL"),
    ):
        op.create_index(name, table, [column], sqlite_where=sa.text(condition), postgresql_where=sa.text(condition))
