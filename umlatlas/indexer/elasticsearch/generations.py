"""The indices behind an alias. Only those that bear umlatlas's stamp are ever written or deleted."""

import secrets
from dataclasses import asdict, dataclass, replace
from typing import Any

from elasticsearch import Elasticsearch

from umlatlas.errors import IndexUnavailable
from umlatlas.indexer.elasticsearch.mapping import LAYOUT, MAPPING, SETTINGS
from umlatlas.indexer.interface import START, Position

SECONDS_TO_LOOK = 4  # every operation starts with a look, so this is how long a silent server holds up a crawl
_SECONDS_TO_REFRESH = 1800
_FOR_FILLING = SETTINGS | {"number_of_replicas": 0, "refresh_interval": -1}
_FOR_SEARCHING = {"auto_expand_replicas": "0-1", "refresh_interval": None}


@dataclass(frozen=True)
class Generation:
    """Kept in its index's `_meta`. A copy that someone made bears the original's name, and so is not taken for ours."""

    name: str
    alias: str
    layout: str
    position: Position

    @property
    def draft_alias(self) -> str:
        """A write to a deleted index would make it anew, unstamped. One that insists on an alias fails."""
        return f"{self.name}-draft"


def behind(client: Elasticsearch, alias: str) -> Generation | None:
    found = _look(client, alias)
    if None in found.values() or len(found) > 1:
        raise IndexUnavailable(
            f"In Elasticsearch, {alias} leads to {', '.join(found)}, which umlatlas did not put there and leaves "
            "alone. Set elasticsearch_index to another name."
        )
    generation = next(iter(found.values()), None)
    if generation and _number_of(generation.layout) > _number_of(LAYOUT):  # or the two would rebuild it in turns
        raise IndexUnavailable(
            f"A newer umlatlas made the index {alias} in Elasticsearch. Upgrade, or set elasticsearch_index to another "
            "name."
        )
    return generation


def _number_of(layout: str) -> int:
    return int(number) if (number := layout.partition("/")[0]).isdecimal() else 0


def create(client: Elasticsearch, alias: str) -> Generation:
    draft = Generation(f"{alias}-{secrets.token_hex(6)}", alias, LAYOUT, START)
    mapping = MAPPING | {"_meta": _stamp(draft)}
    client.indices.create(index=draft.name, settings=_FOR_FILLING, mappings=mapping, aliases={draft.draft_alias: {}})
    return draft


def record(client: Elasticsearch, generation: Generation, position: Position) -> None:
    client.indices.put_mapping(index=generation.name, meta=_stamp(replace(generation, position=position)))


def publish(client: Elasticsearch, draft: Generation) -> None:
    client.options(request_timeout=_SECONDS_TO_REFRESH).indices.refresh(index=draft.name)
    client.indices.put_settings(index=draft.name, settings=_FOR_SEARCHING)
    actions: list[dict[str, Any]] = [
        {"remove": {"index": draft.name, "alias": draft.draft_alias}},
        {"add": {"index": draft.name, "alias": draft.alias}},
    ]
    if old := behind(client, draft.alias):
        actions.append({"remove_index": {"index": old.name}})
    client.indices.update_aliases(actions=actions)


def remove_drafts(client: Elasticsearch, alias: str) -> None:
    live = behind(client, alias)
    for name, generation in _look(client, f"{alias}-*").items():
        if generation and generation.alias == alias and not (live and live.name == name):
            client.indices.delete(index=name, ignore_unavailable=True)


def _look(client: Elasticsearch, pattern: str) -> dict[str, Generation | None]:
    indices = client.options(request_timeout=SECONDS_TO_LOOK).indices
    found = indices.get_mapping(index=pattern, ignore_unavailable=True, expand_wildcards="all").body
    return {name: _stamped(name, index["mappings"].get("_meta", {})) for name, index in found.items()}


def _stamp(generation: Generation) -> dict[str, Any]:
    return {"umlatlas": asdict(generation)}


def _stamped(name: str, meta: dict[str, Any]) -> Generation | None:
    match meta:
        case {"umlatlas": {"name": stamped, "alias": alias, "layout": layout, "position": [number, mark]}}:
            return Generation(name, alias, layout, (number, mark)) if stamped == name else None
    return None
