import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from umlatlas.errors import UsageError
from umlatlas.indexer.highlighting import highlighted
from umlatlas.indexer.words import MAX_QUERY_LENGTH, forgiving, parse_query, words_of

SPELLINGS = ["OrderItem", "orderItems", "order_item", "order items", "ORDER-ITEM", "ORDER_ITEMS"]
TEXTS = st.text(max_size=40) | st.text("aAbB1_- \n\"'.éİßﷺ½订ЙЖж\u0301\u3099", max_size=20)


def finds(query, text):
    words = f" {' '.join(words_of(text))} "

    def holds(term):
        return any(f" {' '.join(phrase)} " in words for phrase in term)

    query = parse_query(query) if isinstance(query, str) else query
    return all(map(holds, query.terms)) and not any(map(holds, query.excluded))


@pytest.mark.parametrize("query", SPELLINGS)
def test_spellings_find_each_other(query):
    assert [text for text in SPELLINGS if not finds(query, f"+ add({text}: int)")] == []


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("orderitem", "getOrderItemList"),
        ("abstractsingletonproxyfactorybean", "AbstractSingletonProxyFactoryBean"),
        ("OrderItem", "orderitems"),
        ("server", "HTTPServer"),
        ("url", "URLs"),
        ("oauth 2", "OAuth2Client"),
        ("etat", "nouvelÉtat"),
        ("ResumeFile", unicodedata.normalize("NFD", "Résumé_file")),
        ("lodz strasse", "Łódź Straße"),
        ("order", "Ｏｒｄｅｒ"),
        ("订单", "创建订单Service"),
        ("service", "创建订单Service"),
        ("データ", "ﾃﾞｰﾀﾍﾞｰｽ"),
        ("새", unicodedata.normalize("NFD", "새 주문")),
        ("корзина покупателя", "КорзиныПокупателей"),
        ("учет", "Учёт"),
        ("“PurchaseOrder ItemList”", "PurchaseOrder --> ItemList"),
        ("java.util.List<String>", "java.util.List<String>"),
        ("a - b", "b a"),
        ("InsightAndSupportHub", "InsightAnd SupportHub"),
    ],
)
def test_finds(query, text):
    assert finds(query, text)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("OrderItem", "order\nitem"),
        ("OrderItem", "PurchaseOrder ItemList"),
        ("orderitem", "order-->item"),
        ("orderitem", "Order --> Item"),
        ('"orderitem unitprice"', "OrderItem x UnitPrice"),
        ('"PurchaseOrder ItemList"', "PurchaseOrder\nItemList"),
        ("“item order”", "order item"),
        ("订单", "订购单"),
        ("order -item", "OrderItem"),
        ("?!", "?! ∅"),
    ],
)
def test_does_not_find(query, text):
    assert not finds(query, text)


@pytest.mark.parametrize("word", ["customer", "Authentication", "ShoppingCart", "пользователи"])
def test_every_slip_is_forgiven(word):
    letter = "q" if word.isascii() else "ю"
    for at in range(len(word)):
        start, rest = word[:at], word[at + 1 :]
        for typed in (
            start + rest,
            start + letter + rest,
            start + letter + word[at:],
            start + rest[:1] + word[at] + rest[1:],
        ):
            assert finds(forgiving(parse_query(typed)), word), typed


@pytest.mark.parametrize(("typed", "seen"), [("FactoryPattern", "FactoryPattem"), ("Order1", "Orderl")])
def test_letters_that_look_alike_are_one_slip(typed, seen):
    assert finds(forgiving(parse_query(typed)), seen)


@pytest.mark.parametrize("text", ["", "car", '"custmer"', "-custmer", "20240", "订单流程图", "***"])
def test_what_is_not_forgiven(text):
    assert forgiving(parse_query(text)) is None


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("order", "my[Order]Items\n[order] Résumé item\n创建订单"),
        ("orderitem", "my[OrderItems]\norder Résumé item\n创建订单"),
        ('"order resume" 订单', "myOrderItems\n[order Résumé] item\n创建[订单]"),
        ("BikeController", "«control» [BikeC ontroller]"),
        ('"items order" -resume', "myOrderItems\norder Résumé item\n创建订单"),
    ],
)
def test_marks(query, shown):
    pieces = highlighted(shown.replace("[", "").replace("]", ""), query)
    assert "".join(f"[{piece}]" if matches else piece for piece, matches in pieces) == shown


def test_a_forgiven_word_is_marked():
    assert highlighted("a Customer", "custmer") == [("a ", False), ("Customer", True)]
    assert highlighted("custmer Customer", "custmer") == [("custmer", True), (" Customer", False)]


@given(TEXTS, TEXTS)
def test_marks_keep_the_text(text, query):
    assert "".join(piece for piece, _ in highlighted(text, query)) == text


@given(TEXTS)
def test_words_are_plain_and_find_their_text(text):
    words = words_of(text)
    assert all(word and all(c.isalnum() or not (c.isascii() or c.isspace()) for c in word) for word in words)
    for chunk in text.split():
        if words_of(chunk) and not set(chunk) & set('"“”„'):
            assert finds(f'"{chunk}"', text)


def test_long_input():
    assert max(map(len, words_of("a" * 100_000 + " " + "aB-" * 10_000))) < 100
    with pytest.raises(UsageError, match="at most"):
        parse_query("a" * (MAX_QUERY_LENGTH + 1))
