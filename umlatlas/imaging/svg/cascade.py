"""What a file's style sheets say about the text of its HTML labels."""

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache

import cssselect
from cssselect.parser import Element
from cssselect.xpath import XPathExpr
from lxml import etree

from umlatlas.imaging.svg.css import declarations, rules

_TEXT_PROPERTIES = {"color", "background-color", "font-size", "font-weight", "font-style", "text-align"}


class _InAnyNamespace(cssselect.GenericTranslator):
    def xpath_element(self, selector: Element) -> XPathExpr:
        named = f"local-name() = {self.xpath_literal(selector.element)}" if selector.element else ""
        return XPathExpr(condition=named)


@lru_cache(maxsize=1024)
def _compiled(selectors: str) -> list[tuple[tuple[int, int, int], etree.XPath]]:
    with suppress(cssselect.SelectorError, etree.XPathError):  # a browser, too, passes over a rule it cannot read
        parsed = [selector for selector in cssselect.parse(selectors) if not selector.pseudo_element]
        return [(each.specificity(), etree.XPath(_InAnyNamespace().selector_to_xpath(each))) for each in parsed]
    return []


class Cascade:
    def __init__(self, root: etree._Element) -> None:
        matchers = [
            (specificity, matcher, properties)
            for sheet in root.iter("{*}style")
            for selectors, properties in rules(sheet.text or "")
            if not _TEXT_PROPERTIES.isdisjoint(properties)
            for specificity, matcher in _compiled(selectors)
        ]
        self._from_sheets: dict[object, dict[str, str]] = defaultdict(dict)
        for _, matcher, properties in sorted(matchers, key=lambda entry: entry[0]):
            with suppress(etree.XPathError):
                for element in matcher(root):
                    self._from_sheets[element] |= properties

    def of(self, element: etree._Element) -> dict[str, str]:
        return self._from_sheets.get(element, {}) | declarations(element.get("style", ""))
