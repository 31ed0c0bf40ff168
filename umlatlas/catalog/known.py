"""Which content a crawl need not look at again."""

from collections.abc import Collection

import sqlalchemy as sa

from umlatlas.catalog.images import IS_SAMPLED
from umlatlas.catalog.lost import IS_LOST
from umlatlas.catalog.tables import documents, groups, images, members, removals, sightings

_WITH_GROUP = images.outerjoin(groups, groups.c.id == images.c.group_id)
_DOCUMENT = sa.select(documents.c.parts).where(documents.c.id == sa.bindparam("id"))
_DOCUMENT_OF_BLOB = sa.select(documents.c.id).where(documents.c.git_blob == sa.bindparam("blob"))

KnownPart = tuple[str, int | None, str]
"""A picture in a document: its image's id, its page and its words."""


class Known:
    """A file is known if it was removed, or unless this crawl would do something with it that no earlier one did."""

    def __init__(self, kept_types: Collection[str], current_model: str | None, only: str | None = None) -> None:
        """Nor are rejects that a model other than `current_model` judged, or that the collection `only` lists."""
        # A list of plain texts would be expanded anew for each look-up.
        is_kept_type = [sa.literal(each, sa.Text) for each in sorted(kept_types)]
        newly_wanted = images.c.type.in_(is_kept_type) & ~images.c.wanted
        relabelled = groups.c.reviewed & groups.c.type.in_(is_kept_type) & ~groups.c.kept & ~images.c.stored
        outdated = (images.c.model != current_model) & ~images.c.stored if current_model else sa.false()
        to_review = ~images.c.stored & IS_SAMPLED
        is_member = sa.exists().where(members.c.collection == only, members.c.image_id == images.c.id)
        listed = is_member & ~(images.c.wanted & images.c.stored) if only else sa.false()
        reasons = newly_wanted | relabelled | outdated | to_review | listed | IS_LOST
        self._needs_a_look = images.c.error.is_(None) & reasons
        known = sa.select(images.c.id).select_from(_WITH_GROUP).where(~self._needs_a_look)
        image_id, removed = sa.bindparam("id", type_=sa.Text), sa.select(removals.c.key)
        self._by_id = known.where(images.c.id == image_id).union_all(removed.where(removals.c.key == image_id))
        blobs = sa.bindparam("blobs", type_=sa.Text, expanding=True)
        self._by_blobs = sa.union_all(
            known.add_columns(images.c.git_blob).where(images.c.git_blob.in_(blobs)),
            removed.add_columns(removals.c.git_blob).where(removals.c.git_blob.in_(blobs)),
        )

    def has_image(self, connection: sa.Connection, image_id: str) -> bool:
        return connection.scalar(self._by_id, {"id": image_id}) is not None

    def parts_of(self, connection: sa.Connection, document_id: str) -> list[KnownPart] | None:
        """None unless it is a document, and all its pictures are known."""
        parts: list[KnownPart] | None = connection.scalar(_DOCUMENT, {"id": document_id})
        return parts if all(self.has_image(connection, part[0]) for part in parts or ()) else None

    def has(self, connection: sa.Connection, content_id: str) -> bool:
        return self.has_image(connection, content_id) or self.parts_of(connection, content_id) is not None

    def images_of_blobs(self, connection: sa.Connection, blobs: list[str]) -> dict[str, str]:
        return {blob: image_id for image_id, blob in connection.execute(self._by_blobs, {"blobs": blobs})}

    def document_of_blob(self, connection: sa.Connection, blob: str) -> str | None:
        document_id: str | None = connection.scalar(_DOCUMENT_OF_BLOB, {"blob": blob})
        return document_id if document_id and self.has(connection, document_id) else None

    def covers(self, connection: sa.Connection, source_id: int, commit: str, lasting_errors: Collection[str]) -> bool:
        """Whether reading that commit again would add nothing."""
        is_in_tree = sightings.c.page_url.is_(None)
        may_pass = sightings.c.image_id.is_(None) & is_in_tree & sightings.c.error.not_in(lasting_errors)
        unfinished = (
            sa.select(sightings.c.id)
            .outerjoin(images, images.c.id == sightings.c.image_id)
            .outerjoin(groups, groups.c.id == images.c.group_id)
            .where(sightings.c.source_id == source_id, sightings.c.commit == commit, may_pass | self._needs_a_look)
        )
        return connection.scalar(unfinished.limit(1)) is None
