"""Every kind of thing that a check can find, with what to do about it."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from umlatlas.catalog.opening import HOW_TO_RESTORE
from umlatlas.records import Finding

MOST_OF_A_KIND = 1000

_REPAIR = "Run `umlatlas check --repair`."
_RECRAWL = "Run `umlatlas check --repair` before and after crawling its source again; or restore a backup."
_READ = "`umlatlas read` does it."
_SEARCH = "The next search or crawl does it."


class Kind(NamedTuple):
    status: Literal["fault", "pending", "note"]
    problem: str
    remedy: str = _REPAIR


KINDS = {
    "damaged_catalog": Kind("fault", "The catalog is damaged, so nothing else was checked", HOW_TO_RESTORE),
    "damaged_lookup": Kind("fault", "An SQL index of the catalog is missing or wrong, so nothing else was checked"),
    "unreadable_rows": Kind("fault", "A value in the catalog makes no sense", HOW_TO_RESTORE),
    "dangling_rows": Kind("fault", "Derived rows refer to an image that the catalog lacks"),
    "lost_rows": Kind("fault", "Rows refer to something that the catalog has lost", _RECRAWL),
    "unseen_image": Kind("fault", "The image has no sighting, so the counts do not add up", _RECRAWL),
    "wrong_group": Kind("fault", "The image's group is not what its verdict, matches and labels imply"),
    "one_sided_match": Kind("fault", "A match with a duplicate is recorded one way only"),
    "missing_fingerprint": Kind("fault", "The image has no fingerprint, so its duplicates are not found"),
    "wrong_fingerprint": Kind("fault", "The fingerprint is filed under another hash or shape"),
    "missing_reading": Kind("fault", "The diagram has no text, and is not queued to be read"),
    "wrong_vector": Kind("fault", "The descriptor is malformed"),
    "wrong_kinship": Kind("fault", "The diagram is linked to a revision that its text and descriptor do not bear out"),
    "no_files": Kind("fault", "No stored file is here", "Mount the disk, or set UMLATLAS_FILES_URL to where they are."),
    "lost_file": Kind("fault", "The stored file is missing"),
    "corrupt_file": Kind("fault", "The stored file is not the image that it is named after"),
    "removed_file": Kind("fault", "The file of a removed image is still stored"),
    "damaged_index": Kind("fault", "The search index is damaged"),
    "unreachable_index": Kind("fault", "The search index could not be checked", "Check again once it answers."),
    "missing_entry": Kind("fault", "The diagram is not in the search index"),
    "surplus_entry": Kind("fault", "The search index has an entry for what is no kept diagram"),
    "stale_entry": Kind("fault", "The diagram's entry in the search index differs from the catalog"),
    "older_format": Kind(
        "pending",
        "The catalog is unfinished or in an older format, so only its database was checked",
        "Any other command upgrades it, as does `umlatlas check --repair`.",
    ),
    "unfinished_crawls": Kind("pending", "Sources wait in an unfinished crawl", "Running the same crawl resumes it."),
    "unfinished_removal": Kind("pending", "The image is being removed", "If that was interrupted, repeat it."),
    "uncompared": Kind("pending", "Images are still to be compared with their look-alikes", "The next crawl does it."),
    "unread": Kind("pending", "Diagrams are still to be read", _READ),
    "undescribed": Kind("pending", "Diagrams are still to be described for search by example", _READ),
    "unrelated": Kind("pending", "Diagrams are still to be linked to their revisions", _READ),
    "unbuilt_index": Kind("pending", "The search index is missing, or is another catalog's or release's", _SEARCH),
    "unindexed": Kind("pending", "Changes are still to reach the search index", _SEARCH),
    "returned_file": Kind("pending", "The file that was lost is back"),
    "unrecorded_file": Kind(
        "pending", "The file is stored, but its row has not come", "Crawling its source again takes it in."
    ),
    "temporary": Kind(
        "pending", "A running or killed command has temporary files here", "`umlatlas check --repair` clears dead ones."
    ),
    "unheld_temporary": Kind("pending", "An export from the web page is here", "Delete it if `serve` is not running."),
    "foreign_file": Kind("note", "The atlas did not put this here, and ignores it", "Move it elsewhere."),
}


def found(kind: str, subject: str = "", *, count: int = 1, detail: object = "", remedy: str = "") -> Finding:
    status, problem, usual_remedy = KINDS[kind]
    problem = f"{problem}: {str(detail).rstrip('.')}." if detail else f"{problem}."
    return Finding(status, kind, subject, count, problem, remedy or usual_remedy)


def abridged(findings: Iterable[Finding]) -> list[Finding]:
    """The first of each kind, and then one without a subject that counts the rest."""
    met = Counter[str]()
    listed = []
    for finding in findings:
        met[finding.kind] += 1
        if met[finding.kind] <= MOST_OF_A_KIND:
            listed.append(finding)
    rest = {kind: number - MOST_OF_A_KIND for kind, number in met.items() if number > MOST_OF_A_KIND}
    remedy = "Deal with those that are listed, and check again."
    return listed + [found(kind, count=number, remedy=remedy) for kind, number in rest.items()]
