"""What one document may cost."""

from umlatlas.errors import UnreadableImage

MAX_PAGES = 5_000
MAX_PICTURES = 5_000
MAX_BYTES_OUT = 256 * 2**20
MAX_ZIP_ENTRIES = 50_000
MAX_UNZIPPED_BYTES = 2**30
MAX_XML_BYTES = 128 * 2**20
MAX_XML_NODES = 5_000_000
MAX_OBJECTS_ON_A_PAGE = 300_000

_ADVICE = "split the document, or export its diagrams as pictures"


def check_count(count: int, most: int, things: str) -> None:
    if count > most:
        raise UnreadableImage(f"more than {most:,} {things}; {_ADVICE}")


def check_bytes(count: int, most: int, content: str) -> None:
    if count > most:
        raise UnreadableImage(f"more than {most // 2**20:,} MiB of {content}; {_ADVICE}")
