from pathlib import Path

import pytest
from scripted import find

import empathometer as em


@pytest.fixture
def scored(run):
    Path("q.csv").write_text("statement,reversed,scale\nI care,no,Low|Mid|High\nI shrug,yes,Low|Mid|High")

    def score(*files):
        for name, text in files:
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)
        return run("q.csv", lambda _: "Mid", people=[name for name, _ in files])

    return score


def test_a_column_named_after_the_test_beats_a_bare_number(scored):
    results = scored(("group.csv", "q_1,q_2,Item 1\n3,1,1\n3,2,1"))
    assert find(results, "total", model="people: group").value == 3.5


def test_more_numbered_columns_than_items_are_refused(scored):
    with pytest.raises(em.InputError, match="column '3', so it is unclear"):
        scored(("group.csv", "1,2,3\n1,3,1"))


def test_two_groups_of_one_name_are_refused(scored):
    with pytest.raises(em.InputError, match="Two --people files are called 'data'"):
        scored(("a/data.csv", "q_1,q_2\n3,1"), ("b/data.csv", "q_1,q_2\n1,3"))
