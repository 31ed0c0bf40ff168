"""The pictures of a DOCX, with their pages and captions."""

from collections.abc import Iterator
from itertools import takewhile

from umlatlas.imaging.documents.captions import is_caption
from umlatlas.imaging.documents.office.archive import Archive, Element, Link, attribute, text_of
from umlatlas.imaging.documents.office.placed import PICTURE_TAGS, Placed, alternative_text, files_of
from umlatlas.imaging.documents.part import as_words

_LONGEST_UNSTYLED_HEADING = 80


def placed_in_document(archive: Archive, document: Element, links: dict[str, Link]) -> Iterator[Placed]:
    styles = _style_names(archive, links)
    paragraphs = [paragraph for paragraph in document.iter("{*}p") if not _in_text_box(paragraph)]
    pages = _pages(document)
    heading = ""
    for at, paragraph in enumerate(paragraphs):
        if _style(paragraph, styles).startswith(("heading", "title")):
            heading = text_of(paragraph) or heading
        if pictures := list(paragraph.iter(*PICTURE_TAGS)):
            before, after = (
                _up_to_a_picture(paragraphs[max(at - 3, 0) : at][::-1]),
                _up_to_a_picture(paragraphs[at + 1 : at + 3]),
            )
            caption = _caption([paragraph, *after, *before[:1]], styles)
            lead = next(filter(None, map(text_of, [paragraph, *before])), "")  # many headings are only set in bold
            lead = lead if len(lead) <= _LONGEST_UNSTYLED_HEADING and not is_caption(lead) else ""
            for picture in pictures:
                words = as_words(caption, *alternative_text(picture), lead, heading)
                yield Placed(pages.get(picture), words, files_of(picture, links))


def _up_to_a_picture(paragraphs: list[Element]) -> list[Element]:
    return list(takewhile(lambda paragraph: next(paragraph.iter(*PICTURE_TAGS), None) is None, paragraphs))


def _in_text_box(element: Element) -> bool:
    return next(element.iterancestors("{*}txbxContent"), None) is not None


def _style_names(archive: Archive, links: dict[str, Link]) -> dict[str, str]:
    """Word translates a built-in style's id, but not its name."""
    return {
        attribute(name.getparent(), "styleId"): attribute(name, "val").lower()
        for link in links.values()
        if link.kind == "styles"
        for name in archive.xml(link.target).iterfind("{*}style/{*}name")
    }


def _style(paragraph: Element, styles: dict[str, str]) -> str:
    style = paragraph.find("{*}pPr/{*}pStyle")
    return "" if style is None else styles.get(attribute(style, "val"), "")


def _caption(nearby: list[Element], styles: dict[str, str]) -> str:
    texts = ((text_of(paragraph), _style(paragraph, styles)) for paragraph in nearby)
    return next((text for text, style in texts if text and (style == "caption" or is_caption(text))), "")


def _pages(document: Element) -> dict[Element, int]:
    """Each picture's page. Word records where it last broke the pages; other programs do not."""
    if document.find(".//{*}lastRenderedPageBreak") is None:
        return {}
    pages, page = {}, 1
    just_broken = False  # a forced break and the record of it are one break
    last_row = None
    for element in document.iter("{*}lastRenderedPageBreak", "{*}br", "{*}t", *PICTURE_TAGS):
        tag = element.tag.rpartition("}")[2]
        if tag in ("blip", "imagedata"):
            pages[element], just_broken = page, False
        elif _in_text_box(element):
            continue
        elif tag == "t":
            just_broken = False
        elif tag == "lastRenderedPageBreak":
            row, cell = (next(element.iterancestors(name), None) for name in ("{*}tr", "{*}tc"))
            repeated = row is not None and last_row is not None and last_row[0] is row and last_row[1] is not cell
            if not repeated:  # a row that is split has the break in each of its cells
                page += not just_broken
                last_row = (row, cell)
            just_broken = False
        elif attribute(element, "type") == "page":
            page, just_broken = page + 1, True
    return pages
