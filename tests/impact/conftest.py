import csv
import random

import pytest
from threadpoolctl import threadpool_limits

from umlatlas import impact

TOPICS = {
    "billing": "invoice refund tax currency receipt",
    "accounts": "login password session token signup",
    "search": "query ranking facet synonym typo",
    "shipping": "parcel courier label tracking customs",
    "catalog": "product variant photo category stock",
    "mail": "newsletter bounce template unsubscribe smtp",
    "reports": "chart dashboard weekly pivot funnel",
}


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="module")
def changes():
    """Each component has words of its own, and the ledger changes with billing."""
    dice, made = random.Random(0), []
    for number in range(100):
        component = dice.choice(list(TOPICS))
        text = f"{dice.choice(['Fix', 'Add', 'Tidy'])} the {' '.join(dice.sample(TOPICS[component].split(), 3))}"
        touched = (component, "ledger") if component == "billing" else (component,)
        made.append(impact.Change(text, touched, f"{1900 + number}-01-01", f"CR-{number}"))
    return made


@pytest.fixture
def changes_csv(changes, tmp_path):
    with (file := tmp_path / "changes.csv").open("w", newline="", encoding="utf-8") as opened:
        rows = [(each.id, each.date, each.text, ";".join(each.components)) for each in changes]
        csv.writer(opened).writerows([("id", "date", "text", "components"), *rows])
    return file
