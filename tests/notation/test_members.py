import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from umlatlas.notation.members import (
    as_multiplicity,
    is_continuation,
    is_section_title,
    parse_end,
    parse_heading,
    parse_member,
    parse_members,
)
from umlatlas.notation.model import Member

# The row, then its name, visibility, type and parameters. A dash is for none.
ROWS = """
+ name : Type = default ¦ name ¦ public ¦ Type ¦ -
-Type owner ¦ owner ¦ private ¦ Type ¦ -
private static final Map<String, List<X>> name ¦ name ¦ private ¦ Map<String, List<X>> ¦ -
name(a : int) : void ¦ name ¦ - ¦ void ¦ a : int
void name(int a); ¦ name ¦ - ¦ void ¦ int a
+name(in x: T) ¦ name ¦ public ¦ - ¦ in x: T
getFoo ¦ getFoo ¦ - ¦ - ¦
«create» Foo() ¦ Foo ¦ - ¦ - ¦
+<<get>> Size : int {readOnly} ¦ Size ¦ public ¦ int ¦ -
# /age: int ¦ age ¦ protected ¦ int ¦ -
items : Item [0..*] {ordered} ¦ items ¦ - ¦ Item ¦ -
int marks[] ¦ marks ¦ - ¦ int[] ¦ -
Cell[][] board ¦ board ¦ - ¦ Cell[][] ¦ -
-CANDriver *driver ¦ driver ¦ private ¦ CANDriver* ¦ -
const std::string &title() const ¦ title ¦ - ¦ std::string& ¦
unsigned long count ¦ count ¦ - ¦ unsigned long ¦ -
*next : Node ¦ next ¦ - ¦ Node ¦ -
+ ~Shape() ¦ ~Shape ¦ public ¦ - ¦
~ run() : void ¦ run ¦ package ¦ void ¦
bool operator==(const A& b) ¦ operator== ¦ - ¦ bool ¦ const A& b
+ operator <(b: A) : bool ¦ operator< ¦ public ¦ bool ¦ b: A
__init__(self) ¦ __init__ ¦ - ¦ - ¦ self
def area(self) -> float ¦ area ¦ - ¦ float ¦ self
Foo::bar() ¦ bar ¦ - ¦ - ¦
date of birth ¦ date of birth ¦ - ¦ - ¦ -
First name ¦ First name ¦ - ¦ - ¦ -
- Phone Number ¦ Phone Number ¦ private ¦ - ¦ -
student ID ¦ student ID ¦ - ¦ - ¦ -
+ Add item() ¦ Add item ¦ public ¦ - ¦
+ Node clone() ¦ clone ¦ public ¦ Node ¦
Board board ¦ board ¦ - ¦ Board ¦ -
Logger LOGGER ¦ LOGGER ¦ - ¦ Logger ¦ -
－姓名：字符串 ¦ 姓名 ¦ private ¦ 字符串 ¦ -
＋登录（用户）：void ¦ 登录 ¦ public ¦ void ¦ 用户
一般设置 ¦ 一般设置 ¦ - ¦ - ¦ -
major （专业） ¦ major ¦ - ¦ - ¦ -
— prénom : Chaîne ¦ prénom ¦ private ¦ Chaîne ¦ -
• total ¦ total ¦ - ¦ - ¦ -
o size : int ¦ size ¦ - ¦ int ¦ -
□ size : int ¦ size ¦ private ¦ int ¦ -
△ go() ¦ go ¦ package ¦ - ¦
m getName() String ¦ getName ¦ - ¦ String ¦
f name String ¦ name ¦ - ¦ String ¦ -
f repo UserRepository ¦ repo ¦ - ¦ UserRepository ¦ -
m : int ¦ m ¦ - ¦ int ¦ -
f float ¦ f ¦ - ¦ float ¦ -
String : name ¦ name ¦ - ¦ String ¦ -
id = None: int ¦ id ¦ - ¦ int ¦ -
owner: ForeignKey(User) ¦ owner ¦ - ¦ ForeignKey(User) ¦ -
title VARCHAR(20) ¦ title ¦ - ¦ VARCHAR(20) ¦ -
+isVisitor?: boolean // or a member ¦ isVisitor ¦ public ¦ boolean ¦ -
+ <T> List<T> find(Class<T> c) throws IOException ¦ find ¦ public ¦ List<T> ¦ Class<T> c
+ save(a: int, b ¦ save ¦ public ¦ - ¦ a: int, b
WHITE, ¦ WHITE ¦ - ¦ - ¦ -
"""


@pytest.mark.parametrize("row", ROWS.strip().splitlines())
def test_a_row(row):
    text, *wanted = (None if cell.strip() == "-" else cell.strip() for cell in row.split("¦"))
    member = parse_member(text)
    assert [member.name, member.visibility, member.type, member.parameters] == wanted


def test_the_rest_of_a_row_is_kept():
    wanted = Member("tags", "private", "Tag", None, "{}", 0.5, "1..*", static=True)
    assert parse_member("- {static} tags : Tag[1..n] = {}", 0.5) == wanted
    assert parse_member("virtual void draw() = 0") == Member("draw", None, "void", "", abstract=True)


@pytest.mark.parametrize("text", ["", "...", "…", "+", "-----", "«create»", "// note", "{ordered}", "0..1", "etc."])
def test_a_row_that_names_nothing(text):
    assert parse_member(text) is None


def test_several_names_in_a_row():
    assert parse_members("- x, y : int") == [Member("x", "private", "int"), Member("y", "private", "int")]


@pytest.mark.parametrize(
    ("lines", "name", "notes"),
    [
        ("«interface»|Shape", "Shape", "interface"),
        ("<<Java Class>>|© Order|shop", "Order", "class"),
        ("<<Java Enumeration>>|Size|com.shop", "Size", "enum"),
        ("<<enumeration>> Colour", "Colour", "enum"),
        ("cinterface»|Shape", "Shape", "interface"),
        ("winterfacen|Shape", "Shape", "interface"),
        ("«entity, root»|Order|{abstract}", "Order", "class abstract entity root"),
        ("Order|(from shop)", "Order", "class"),
        ("shop::Order", "Order", "class"),
        ("com.shop.Order", "Order", "class"),
        ("Cache<K, java.util.List<V>>", "Cache", "class"),
        ("Circle|Abstract Class|→ Shape", "Circle", "class abstract"),
        ("IShape|Interface", "IShape", "interface"),
        ("User|Interface", "User Interface", "class"),
        ("@Entity Order", "Order", "class Entity"),
        ("C Order", "Order", "class"),
        ("I|Shape", "Shape", "interface"),
        ("Ⓔ Size", "Size", "enum"),
        ("A Shape", "Shape", "class abstract"),
        ("A", "A", "class"),
        ("Class A", "Class A", "class"),
        ("Interface", "Interface", "class"),
        ("abstract class Shape", "Shape", "class abstract"),
        ("Concrete|Event|Handler", "Concrete Event Handler", "class"),
        ("《接口》|支付|方式", "支付方式", "interface"),
        ("«interface»", "", "interface"),
    ],
)
def test_a_heading(lines, name, notes):
    found = parse_heading(lines.split("|"))
    assert (found.name, [found.kind, *["abstract"] * found.abstract, *found.stereotypes]) == (name, notes.split())


@pytest.mark.parametrize(
    ("previous", "line", "wanted"),
    [
        ("+ save(a: int,", "b: int): void", True),
        ("+ save(a: int)", ": void", True),
        ("+ save(a: int) :", "Result<T>", True),
        ("- all : Map<String,", "Item>", True),
        ("+ findEverything", "(a: int)", True),
        ("+ List<Item>", "findAll()", True),
        ("+ save(", "+ load()", False),
        ("save(", "load()", False),
        ("App():", "run(): void", False),
        ("RED,", "GREEN", False),
        ("name", "age", False),
    ],
)
def test_wrapped_rows(previous, line, wanted):
    assert is_continuation(previous, line) is wanted


def test_section_titles():
    assert all(map(is_section_title, ["Fields", "▲ Methods", "attributes", "Operations:", "日 Properties"]))
    assert not any(map(is_section_title, ["- properties", "fields : int", "methods()", "events", "Name"]))


def test_multiplicities():
    spellings = {
        "0..*": ["0..*", "0.*", "O .. n", "[0..*]", "0…＊", "0*", "0..* {ordered}"],
        "1..*": ["1 .. n", "1...*", "l..*", "1,N", "1+"],
        "1": ["1", "l", "I", "1..1", "1."],
        "*": ["*", "n", "many", "∗"],
        "0..1": ["0-1", "0.1", "01"],
        "12..64": ["12..64"],
        "10": ["10"],
        None: ["", "has", "on", "o", "in", "5..2", "-", "..", "1 item"],
    }
    assert {text: as_multiplicity(text) for texts in spellings.values() for text in texts} == {
        text: wanted for wanted, texts in spellings.items() for text in texts
    }


def test_the_text_at_an_end():
    assert [parse_end(text) for text in ("+items 0..n {ordered}", "[1] owner", "0 .. 1", "-next")] == [
        ("0..*", "items"),
        ("1", "owner"),
        ("0..1", None),
        (None, "next"),
    ]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"()<>[]{}«»:=,.*&~+- 1aA名", "int", "operator", "::", " "]), max_size=12).map("".join)
)
def test_any_text_is_taken(text):
    member = parse_member(text)
    assert member is None or member.name == member.name.strip() != ""
    assert parse_heading([text, text]).kind == "class"
    assert is_continuation(text, text) in (True, False)
