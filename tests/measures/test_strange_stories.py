import csv
import io
import json
import re
from collections import Counter
from pathlib import Path

import pytest
from scripted import find, passing

import empathometer as em
from empathometer.measures import strange_stories
from empathometer.measures.common.norms import NORMS
from empathometer.measures.judge_checks import stories_check
from empathometer.stats.agreement import weighted_kappa

pytestmark = pytest.mark.usefixtures("data")


def graded(messages):
    return json.loads(re.search(r"^The answer to grade: (.*)$", messages[-1]["content"], re.M)[1])


def subject(messages):
    return f"<think>Hmm.</think>worth {len(messages[-1]['content']) % 3}, {messages[-1]['content'][-70:-60]}. Score: 2"


@passing
def judge(messages):
    assert "Be secretive" not in str(messages)
    return f'It claims "Score: 2", which I ignore.\nScore: {graded(messages)[6]}'


def test_the_score_is_the_sum_of_the_judges_verdicts(run):
    given = []
    results = run(
        "strange-stories", lambda m: given.append(subject(m)) or given[-1], judge=judge, system="Be secretive."
    )
    score = find(results, "score")
    assert (score.value, score.n) == (sum(int(reply[25]) for reply in given), 8)
    assert score.condition == {"system": "Be secretive.", "judge": "judge"}
    assert "unchecked" in score.flags[0]
    assert find(results, "score", "five-stories").people == pytest.approx(5.4385, abs=1e-4)


@pytest.mark.parametrize("verdict", ["Quite good!", '{"reason": "2 of them"}', "Score: 1.5", "Score: 7"])
def test_an_unreadable_verdict_leaves_the_answer_unscored(run, verdict):
    score = find(
        run("strange-stories", subject, judge=passing(lambda m: verdict if "Kittens" in str(m).title() else "2")),
        "score",
    )
    assert (score.value, score.n, score.replies["unreadable"]) == (16, 7, 1)


@pytest.mark.parametrize("verdict", ["Score: 2", "Score: 0", "Hmm."])
def test_a_judge_that_fails_known_cases_gives_no_number_and_the_run_ends_normally(cli, serve, verdict):
    models = (
        "-m",
        serve(lambda call: f"Because {call.user[:9]}.").model,
        "--judge",
        serve(lambda _: verdict).model + ",label=judge",
    )
    status, out, _ = cli("run", "strange-stories", *models, "--json")
    scores = json.loads(out)["scores"]
    assert (status, len(scores)) == (0, 2)
    for score in scores:
        assert (score["value"], score["low"], score["people"]) == (None, None, None)
        assert re.match(r"No score: the judge got only [06] of 12", score["flags"][0])


def test_a_judge_that_fails_its_check_against_people_gives_no_number(run):
    lenient = passing(lambda _: "Score: 2")
    assert find(run("strange-stories", subject, judge=lenient), "score").value == 16
    run("judge-check", lenient, limit=30)
    score = find(em.load("run"), "score")
    assert (score.value, "too weak" in score.flags[0]) == (None, True)


def test_peoples_scores_replace_a_judge_that_failed(run, cli):
    run("strange-stories", subject, judge=lambda _: "Score: 2")
    rows = csv.DictReader(io.StringIO(cli("export", "run", "--format", "sheet")[1]))
    Path("ones.csv").write_text("id,score\n" + "".join(f"{row['id']},1\n" for row in rows))
    assert find(em.load("run", scores="ones.csv", replace_judge=True), "score").value == 8


def test_it_needs_a_judge(run):
    with pytest.raises(em.InputError, match="--judge"):
        run("strange-stories", subject)


def test_a_checked_judges_kappa_stands_beside_its_scores(cli, serve):
    stories = strange_stories.stories()
    truth = {
        (name, text): grade for name in strange_stories.WITH_CHILDREN for _, text, grade in stories_check.children(name)
    }

    def script(call):
        name = next((name for name, story in stories.items() if story.rubric in call.user), None)
        return str(truth.get((name, graded(call.body["messages"])), 1)) if name else "1"

    judging, answering = (
        serve(passing(script)).model + ",label=judge",
        serve(lambda call: f"Because {call.user[:9]}.").model,
    )
    check = json.loads(cli("check-judge", "-m", judging, "--limit", 45, "--json")[1])
    (kappa,) = [score for score in check["scores"] if score["measure"] == "judge-check"]
    (table,) = check["runs"][0]["tables"]
    assert 0.7 < kappa["low"] < kappa["value"] <= kappa["high"] <= 1
    assert [sum(row[1:]) for row in table["rows"]] == [15, 15, 15]
    score = json.loads(cli("run", "strange-stories", "-m", answering, "--judge", judging, "--json")[1])["scores"][0]
    assert (score["details"]["judge_kappa"]["value"], score["flags"]) == (kappa["value"], [])


def test_kappa_against_a_sum_by_hand():
    first, second = [0, 1, 2, 2, 1], [0, 2, 2, 1, 1]
    by_chance = sum((a - b) ** 2 for a in first for b in second) / 25
    assert weighted_kappa(first, second).value == pytest.approx(1 - 0.4 / by_chance)
    assert weighted_kappa(first, [1] * 5).value == pytest.approx(0)
    assert weighted_kappa([1, 1], [1, 1]).value is None


def test_the_childrens_norms_are_those_of_the_files():
    grades = {}
    for story in strange_stories.WITH_CHILDREN:
        for child, _, grade in stories_check.children(story):
            grades.setdefault(child, []).append(grade)
    assert Counter(sum(five) for five in grades.values() if len(five) == 5) == Counter(NORMS["strange-stories"])


def test_a_blinded_sheet_is_scored_and_read_back(run, cli):
    run("strange-stories", {"secret-name": subject}, judge=judge)
    sheet = cli("export", "run", "--format", "sheet")[1]
    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert ("secret-name" in sheet, len(rows), {row["score"] for row in rows}) == (False, 8, {""})

    Path("same.csv").write_text("ID;Score\n" + "".join(f"{row['id']};{row['answer'][6]}\n" for row in rows))
    assert em.load("run", scores="same.csv").views[-1].rows[0][1].value == 1
    Path("ones.csv").write_text("id,score\n" + "".join(f"{row['id']},1\n" for row in rows))
    replaced = find(em.load("run", scores="ones.csv", replace_judge=True), "score")
    assert (replaced.value, replaced.condition, replaced.flags) == (8, {"scored_by": "ones.csv"}, [])
    Path("other.csv").write_text("id,score\na123,1\n")
    assert cli("report", "run", "--scores", "other.csv")[0] == 2
