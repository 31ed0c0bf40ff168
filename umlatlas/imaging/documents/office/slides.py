"""The pictures of a PPTX, with their slides' numbers and titles."""

from collections.abc import Iterator

from umlatlas.imaging.documents.captions import is_caption
from umlatlas.imaging.documents.limits import MAX_PAGES, check_count
from umlatlas.imaging.documents.office.archive import Archive, Element, Link, attribute, text_of
from umlatlas.imaging.documents.office.placed import PICTURE_TAGS, Placed, alternative_text, files_of
from umlatlas.imaging.documents.part import as_words


def placed_in_presentation(archive: Archive, presentation: Element, links: dict[str, Link]) -> Iterator[Placed]:
    slides = presentation.findall("{*}sldIdLst/{*}sldId")
    check_count(len(slides), MAX_PAGES, "slides")
    for number, listed in enumerate(slides, 1):
        if link := links.get(attribute(listed, "id")):
            slide, media = archive.xml(link.target), archive.links(link.target)
            texts = [text_of(shape) for shape in slide.iter("{*}sp")]
            caption = next(filter(is_caption, texts), "")
            title = _title(slide) or next(filter(None, texts), "")
            for picture in slide.iter(*PICTURE_TAGS):
                yield Placed(number, as_words(caption, *alternative_text(picture), title), files_of(picture, media))


def _title(slide: Element) -> str:
    titles = (found for found in slide.iter("{*}ph") if found.get("type") in ("title", "ctrTitle"))
    return next((text_of(shape) for title in titles for shape in title.iterancestors("{*}sp")), "")
