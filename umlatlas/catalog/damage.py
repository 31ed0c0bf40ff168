"""Telling that a SQLite file is damaged."""

import sqlalchemy as sa


def flaws_in(connection: sa.Connection) -> list[str]:
    """Reads every page."""
    return [flaw for flaw in connection.exec_driver_sql("PRAGMA integrity_check").scalars() if flaw != "ok"]


def damage_behind(error: Exception) -> str | None:
    """SQLite's own words, if the file is corrupt or lacks a table; not if it is only locked or forbidden."""
    cause = getattr(error.__cause__, "orig", error.__cause__)
    is_damage = getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"))
    return str(cause) if is_damage else None
