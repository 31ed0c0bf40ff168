"""git's wire formats: packet lines, packs and trees."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator

from umlatlas.imaging.formats import git_object_id

_MOST_UNPACKED_BYTES = 64 * 2**20
_MOST_ENTRIES = 200_000
_KINDS = {1: b"commit", 2: b"tree", 3: b"blob", 4: b"tag"}
_DELTA = 7
_TREE_ENTRY = re.compile(rb"(\d{1,7}) ([^\0]+)\0(.{20})", re.DOTALL)


class Unparsable(Exception):
    """Damaged, unexpected, or too large to hold in memory."""


def command(name: str, arguments: list[str]) -> bytes:
    def packets(*lines: str) -> bytes:
        return b"".join(b"%04x%b\n" % (len(line) + 5, line) for line in map(str.encode, lines))

    return packets(f"command={name}") + b"0001" + packets(*arguments) + b"0000"


def packet_lines(body: bytes) -> Iterator[bytes]:
    if not body.endswith(b"0000"):
        raise Unparsable
    at = 0
    while at < len(body):
        if not re.fullmatch(b"[0-9a-f]{4}", size := body[at : at + 4]):
            raise Unparsable
        start, at = at + 4, at + max(int(size, 16), 4)
        if at > start:
            yield body[start:at]


def objects_in(answer: bytes) -> dict[str, bytes]:
    """From the answer to a fetch. Each is under the id that its content hashes to, so none can be forged."""
    pack = memoryview(b"".join(line[1:] for line in packet_lines(answer) if line[0] == 1))
    try:
        return _unpacked(pack)
    except (IndexError, KeyError, zlib.error) as error:
        raise Unparsable from error


def _unpacked(pack: memoryview) -> dict[str, bytes]:
    whole: list[tuple[bytes, bytes]] = []
    deltas: dict[str, list[bytes]] = defaultdict(list)
    at, room = 12, _MOST_UNPACKED_BYTES
    if (count := int.from_bytes(pack[8:12])) > _MOST_ENTRIES:
        raise Unparsable
    for _ in range(count):
        kind, (number, at) = pack[at] >> 4 & 7, _number(pack, at)
        size, base = number >> 7 << 4 | number & 15, pack[at : at + 20].hex()
        if (room := room - size) < 0:
            raise Unparsable
        data, at = _inflated(pack, at + 20 * (kind == _DELTA), size)
        if kind == _DELTA:
            deltas[base].append(data)
        else:
            whole.append((_KINDS[kind], data))
    objects = {}
    for name, data in whole:  # which grows as deltas find their bases
        object_id = git_object_id(data, name)
        objects[object_id] = data
        for delta in deltas.pop(object_id, ()):
            whole.append((name, patched := _patched(data, delta, room)))
            room -= len(patched)
    return objects


def _number(data: bytes | memoryview, at: int) -> tuple[int, int]:
    """Seven bits a byte, lowest first. Returns it and where it ends."""
    number = 0
    for shift in range(0, 70, 7):
        number |= (data[at] & 127) << shift
        if data[(at := at + 1) - 1] < 128:
            return number, at
    raise Unparsable


def _inflated(pack: memoryview, at: int, size: int) -> tuple[bytes, int]:
    inflater, packed = zlib.decompressobj(), pack[at : at + size + size // 8 + 128]
    data = inflater.decompress(packed, size + 1)
    if len(data) != size or not inflater.eof:
        raise Unparsable
    return data, at + len(packed) - len(inflater.unused_data)


def _patched(base: bytes, delta: bytes, most_bytes: int) -> bytes:
    _, at = _number(delta, 0)
    _, at = _number(delta, at)
    result = bytearray()
    while at < len(delta):
        order, at = delta[at], at + 1
        if order < 128:
            result += delta[at : (at := at + order)]
        else:
            operands = bytearray(7)
            for place in (place for place in range(7) if order >> place & 1):
                operands[place], at = delta[at], at + 1
            start, length = int.from_bytes(operands[:4], "little"), int.from_bytes(operands[4:], "little")
            result += base[start : start + (length or 2**16)]
        if len(result) > most_bytes:
            raise Unparsable
    return bytes(result)


def files_of(commit: str, objects: dict[str, bytes]) -> list[tuple[bytes, str]]:
    """The path and blob id of each regular file."""
    # A few trees that hold each other many times can stand for any number of paths.
    count, room = 0, _MOST_UNPACKED_BYTES
    try:
        files, folders = [], [(b"", objects[commit].removeprefix(b"tree ")[:40].decode("latin-1"))]
        for folder, tree in folders:
            for mode, name, object_id in _entries(objects[tree]):
                count, room = count + 1, room - len(folder) - len(name)
                if count > _MOST_ENTRIES or room < 0:
                    raise Unparsable
                if mode.startswith(b"100"):
                    files.append((folder + name, object_id.hex()))
                elif mode.lstrip(b"0") == b"40000":
                    folders.append((folder + name + b"/", object_id.hex()))
    except KeyError as error:
        raise Unparsable from error
    return sorted(files)


def _entries(tree: bytes) -> Iterator[tuple[bytes, ...]]:
    at = 0
    while at < len(tree):
        if not (entry := _TREE_ENTRY.match(tree, at)):
            raise Unparsable
        yield entry.groups()
        at = entry.end()
