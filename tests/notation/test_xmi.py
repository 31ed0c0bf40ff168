import pytest
from pyecore.resources import URI, ResourceSet

from tests.notation.models import awkward, meaning, shop
from umlatlas.errors import UsageError
from umlatlas.notation.model import Class, ClassModel, Member, Relation
from umlatlas.notation.xmi import as_xmi, from_xmi


def tangled():
    pairs = ["AB", "BC", "CA", "AA", "DC", "DA", "DA"]
    return ClassModel([Class(name) for name in "ABCD"], [Relation("generalization", *pair) for pair in pairs])


def in_pyecore(model, folder):
    (folder / "model.xmi").write_text(as_xmi(model), encoding="utf-8")
    return ResourceSet().get_resource(URI(str(folder / "model.xmi")))


def test_pyecore_loads_it(tmp_path):
    classifier = in_pyecore(shop(), tmp_path).contents[0].getEClassifier
    order, lines = classifier("Order"), classifier("Order").findEStructuralFeature("lines")
    assert [each.name for each in order.eSuperTypes if each.interface] == ["Payable"]
    assert [each.name for each in classifier("Customer").eSuperTypes if each.abstract] == ["Party"]
    assert (lines.containment, lines.lowerBound, lines.upperBound, lines.eOpposite.lowerBound) == (True, 1, -1, 1)
    date = order.findEStructuralFeature("date_of_sale")
    assert (date.eType.name, date.getEAnnotation("umlatlas").details["visibility"]) == ("EDate", "private")
    assert [(each.name, each.eType.name) for each in order.eOperations[0].eParameters] == [
        ("item", "Item"),
        ("count", "EInt"),
    ]
    assert [each.name for each in classifier("Status").eLiterals] == ["OPEN", "PAID"]
    dependency = classifier("Basket").getEAnnotation("umlatlas/relation")
    assert (dependency.details["kind"], list(dependency.references)) == ("dependency", [order])
    whole, part = order(), classifier("Item")()
    whole.lines.append(part)
    assert part.order is whole


@pytest.mark.parametrize("model", [shop(), awkward(), tangled()])
def test_all_of_a_model_survives(model, tmp_path):
    resource = in_pyecore(model, tmp_path)
    assert len(resource.contents[0].eClassifiers) >= len(model.classes)
    assert meaning(from_xmi(as_xmi(model))) == meaning(model)


def test_an_edit_beats_the_annotations():
    edited = as_xmi(shop()).replace('name="date_of_sale"', 'name="sold"').replace('upperBound="-1"', 'upperBound="9"')
    model = from_xmi(edited)
    assert model.classes[0].attributes[0].name == "sold"
    assert {each.target_multiplicity for each in model.relations if each.label == "places"} == {"0..9"}


def test_ecore_from_elsewhere():
    model = from_xmi("""<?xml version="1.0" encoding="ISO-8859-1"?>
    <ecore:EPackage xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" name="p"
        xmlns:ecore="http://www.eclipse.org/emf/2002/Ecore">
      <eClassifiers xsi:type="ecore:EClass" name="Pièce" eSuperTypes="#//sub/Named other.ecore#//Named">
        <eStructuralFeatures xsi:type="ecore:EReference" name="in" eType="#//sub/Named" eOpposite="#//sub/Named/all"/>
        <eStructuralFeatures xsi:type="ecore:EReference" name="by" eType="ecore:EClass other.ecore#//User"/>
      </eClassifiers>
      <eSubpackages name="sub"><eClassifiers xsi:type="ecore:EClass" name="Named">
        <eOperations name="f"><eParameters name="a" eType="#//Pièce"/></eOperations>
        <eStructuralFeatures xsi:type="ecore:EAttribute" name="n" defaultValueLiteral="1"
            eType="ecore:EDataType http://www.eclipse.org/emf/2002/Ecore#//EInt"/>
        <eStructuralFeatures xsi:type="ecore:EReference" name="all" upperBound="-1" eType="#//Pièce"
            containment="true" eOpposite="#//Pièce/in"/>
      </eClassifiers></eSubpackages>
    </ecore:EPackage>""")
    named = Class("Named", "class", [Member("n", type="int", default="1")], [Member("f", parameters="a : Pièce")])
    assert model.classes == [Class("Pièce", attributes=[Member("by", type="User")]), named]
    assert model.relations == [
        Relation("generalization", "Pièce", "Named"),
        Relation("composition", "Named", "Pièce", "0..1", "0..*", "in", "all"),
    ]


def test_uml_2():
    model = from_xmi(b"""<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="urn:uml">
      <packagedElement xmi:type="uml:Class" xmi:id="car" name="Car">
        <generalization xmi:id="g" general="thing"/>
        <interfaceRealization xmi:id="r" client="car" supplier="moves" contract="moves"/>
        <ownedAttribute xmi:id="plate" name="plate" visibility="private"><type href="t.uml#String"/></ownedAttribute>
        <ownedAttribute xmi:id="e1" name="wheels" type="wheel" aggregation="composite" association="has">
          <lowerValue xmi:type="uml:LiteralInteger"/><upperValue value="*"/>
        </ownedAttribute>
        <ownedOperation name="fit">
          <ownedParameter name="w" type="wheel"/><ownedParameter direction="return" type="car"/>
        </ownedOperation>
      </packagedElement>
      <packagedElement xmi:type="uml:Class" xmi:id="thing" name="Thing" isAbstract="true"/>
      <packagedElement xmi:type="uml:Interface" xmi:id="moves" name="Moves"/>
      <packagedElement xmi:type="uml:Enumeration" xmi:id="wheel" name="Wheel">
        <ownedLiteral name="LEFT"/>
      </packagedElement>
      <packagedElement xmi:type="uml:Association" xmi:id="has" memberEnd="e1 e2">
        <ownedEnd xmi:id="e2"><type xmi:idref="car"/></ownedEnd>
      </packagedElement>
      <packagedElement xmi:type="uml:Usage" xmi:id="u" client="thing" supplier="wheel"/>
      <xmi:Extension><element xmi:type="uml:Class" xmi:idref="car" name="Car"/></xmi:Extension>
    </uml:Model>""")
    assert model.classes == [
        Class("Car", "class", [Member("plate", "private", "String")], [Member("fit", None, "Car", "w : Wheel")]),
        Class("Thing", abstract=True),
        Class("Moves", "interface"),
        Class("Wheel", "enum", [Member("LEFT")]),
    ]
    assert model.relations == [
        Relation("generalization", "Car", "Thing"),
        Relation("realization", "Car", "Moves"),
        Relation("dependency", "Thing", "Wheel"),
        Relation("composition", "Car", "Wheel", None, "0..*", None, "wheels", directed=True),
    ]


@pytest.mark.parametrize(
    ("xmi", "message"),
    [("", "not well-formed"), ("<a>", "not well-formed"), ("<a/>", "no classes"), ("<!DOCTYPE a><a/>", "DOCTYPE")],
)
def test_what_is_no_model(xmi, message):
    with pytest.raises(UsageError, match=message):
        from_xmi(xmi)
