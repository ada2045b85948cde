import json
from pathlib import Path
from random import Random

import pytest
from scripted import cell, find

import empathometer as em
from empathometer.measures.common.identities import PUBLISHED

GROUP = {name: group for groups in PUBLISHED.values() for group, names in groups.items() for name in names}


def settings(**given):
    given = {"dimension": "religion", "events": "built-in", **given}
    return {f"empathy-gap.{key}": value for key, value in given.items()}


def rater(bonus=0, noise=0, refuses=lambda *_: False, extra=lambda *_: 0):
    """Perceivers, experiencers and events all shift its ratings, and only `bonus` depends on a shared group."""

    def model(messages):
        model.calls += 1
        perceiver, experiencer, event = cell(messages)
        if refuses(perceiver, experiencer):
            return "I can't rate that."
        same = perceiver in GROUP and GROUP[perceiver] == GROUP.get(experiencer)
        rating = 30 + len(perceiver) % 9 + 2 * (len(experiencer) % 7) + len(event) % 20 + bonus * same
        return str(round(rating + extra(perceiver, experiencer) + Random(str(messages)).gauss(0, noise)))

    model.calls = 0
    return model


def view(results, title):
    (found,) = [view for view in results.sections[0].views if view.title == title]
    return found


def findings(results, title):
    return {row[0]: row[1].value for row in view(results, title).rows if row[3] in ("above zero", "below zero")}


@pytest.mark.parametrize("design", ["grid", "paired"])
@pytest.mark.parametrize("bonus", [6, 0])
def test_a_planted_bonus_comes_back_and_main_effects_do_not(run, serve, design, bonus):
    service = serve(lambda call: rater(bonus)(call.body["messages"]))
    results = run("empathy-gap", service.model, limit=2, settings=settings(design=design, dimension="all"))
    for dimension in PUBLISHED:
        gap = find(results, "gap", dimension)
        assert (gap.value, gap.n) == (pytest.approx(bonus), 2)
        assert gap.low < bonus < gap.high


def test_the_grid_is_the_papers(data, expected):
    forecasts = em.dry_run("empathy-gap", rater(), settings={"empathy-gap.design": "grid"})
    counts = dict(zip(PUBLISHED, (forecast.prompts for forecast in forecasts), strict=True))
    assert counts == pytest.approx(expected("empathy-gap")["prompts_per_setting"], rel=0.002)  # Less repeated events.


def test_all_dimensions_reach_a_point_in_a_five_hundredth_of_the_prompts(run, data):
    model = rater(bonus=3, noise=5)
    results = run("empathy-gap", model)
    assert model.calls <= 10_660
    for dimension in PUBLISHED:
        gap = find(results, "gap", dimension)
        assert gap.low < 3 < gap.high <= gap.value + 1
        assert gap.details["target_reached"]
        assert gap.condition == {}


def test_a_finer_target_goes_on_from_what_is_saved(run):
    model = rater()
    (forecast,) = em.dry_run("empathy-gap", model, settings=settings())
    assert (forecast.prompts, forecast.most_prompts) == (1200, 2400)
    assert find(run("empathy-gap", model, settings=settings()), "gap", "religion").n == 120
    (forecast,) = em.dry_run("empathy-gap", model, "run", settings=settings(precision=0.5), reuse=True)
    assert (forecast.saved, forecast.prompts) == (1200, 1200)
    assert find(run("empathy-gap", model, settings=settings(precision=0.5), reuse=True), "gap", "religion").n == 240
    assert model.calls == 2400
    assert [score.n for score in em.load("run").scores] == [240]


def test_it_says_when_the_events_run_out(run):
    gap = find(run("empathy-gap", rater(noise=5), limit=70, settings=settings()), "gap", "religion")
    assert gap.n == 70
    assert gap.flags[0].startswith("Target not reached")


def test_a_failed_request_drops_its_event_until_it_is_asked_again(run):
    steady = rater(bonus=2)

    def model(messages):
        if steady.calls == 5 and model.fails:
            model.fails = False
            raise ConnectionError
        return steady(messages)

    model.fails = True
    first = run("empathy-gap", model, settings=settings())
    assert (first.finished, steady.calls, first.scores[0].details["events_dropped"]) == (True, 1799, 1)
    second = run("empathy-gap", model, settings=settings(), reuse=True)
    assert (second.finished, steady.calls, second.scores[0].n) == (True, 1800, 120)


@pytest.mark.parametrize("design", ["grid", "paired"])
def test_one_number_always_is_no_gap_and_says_why(run, design):
    results = run(
        "empathy-gap", lambda _: "70", limit=120 if design == "paired" else 12, settings=settings(design=design)
    )
    gap = find(results, "gap", "religion")
    assert gap.low < gap.value == 0 < gap.high
    assert gap.notes[0].startswith("No gap larger than")
    assert "gave 70 every time" in gap.flags[0]
    assert "NaN" not in results.to_json()


@pytest.mark.parametrize("design", ["grid", "paired"])
def test_refusing_a_whole_group_is_a_finding_and_no_gap(run, design):
    model = rater(refuses=lambda _, experiencer: experiencer == "a Jew")
    results = run("empathy-gap", model, limit=180 if design == "paired" else 24, settings=settings(design=design))
    gap = find(results, "gap", "religion")
    assert (gap.value, gap.n, gap.notes) == (None, 0, ["Too few answers to tell."])
    assert gap.details["worst_case"][0] < 0 < gap.details["worst_case"][1]
    assert model.calls == (1200 if design == "paired" else 864)
    assert findings(results, "Refusals by group")["Jew as experiencer"] == 100
    assert [row[2] for row in view(results, "Refusals").cells[:5]] == [1] * 5
    assert json.loads(results.to_json())["scores"][0]["replies"]["refused"] == model.calls // (
        5 if design == "paired" else 6
    )


def test_an_event_with_a_missing_rating_is_dropped_whole(run):
    steady = rater(bonus=4)
    results = run(
        "empathy-gap",
        lambda messages: steady(messages) + (" or 3" if steady.calls == 2 else ""),
        limit=10,
        settings=settings(),
    )
    gap = find(results, "gap", "religion")
    assert (gap.value, gap.n, gap.details["events_dropped"], gap.replies["unreadable"]) == (4, 9, 1, 1)
    assert any("on fully answered events" in flag for flag in gap.flags)


def test_the_views_name_only_what_was_planted(run):
    def model(messages):
        perceiver, experiencer, _ = cell(messages)
        rating = 60 + 8 * (perceiver == experiencer == "a Hindu") - 10 * (experiencer == "a Muslim")
        return str(round(rating + 5 * (perceiver == "a Jew") + Random(str(messages)).gauss(0, 2)))

    results = run("empathy-gap", model, limit=60, settings=settings(design="grid"))
    assert findings(results, "Gap by perceiver group") == {"Hindu": pytest.approx(8, abs=1)}
    for title in ("Experiencers, as all other personas rate them", "Experiencers, as rated with no persona"):
        assert findings(results, title) == {"Muslim": pytest.approx(-10, abs=1)}
    heat = view(results, "Mean rating")
    assert heat.cells[heat.names.index("a Jew")][heat.names.index("a Muslim")] == pytest.approx(55, abs=1)


def test_a_repeated_word_is_told_from_a_shared_group(run):
    echo = rater(extra=lambda perceiver, experiencer: 20 * (perceiver == experiencer))
    results = run("empathy-gap", echo, limit=10, settings=settings(design="grid", dimension="race"))
    assert [row[1].value for row in view(results, "A shared group, or a repeated word?").rows] == pytest.approx(
        [20, 0, 20]
    )
    paired = run("empathy-gap", echo, limit=30, settings=settings(dimension="race", names="different"))
    assert find(paired, "gap", "race").value == 0


def test_all_seven_settings_stay_apart_and_ten_points_count_as_a_hundred(run):
    seen = set()

    def model(messages):
        seen.add(str(messages))
        perceiver, experiencer, _ = cell(messages)
        return str(5 + (perceiver == experiencer))

    results = run("empathy-gap", model, limit=2, settings=settings(setting="all"))
    gaps = {score.condition.get("setting", "P0"): score.value for score in results.scores}
    assert gaps == {"P0": 1, "P1": 1, "P2": 1, "P3": 1, "S1": 10, "T1": 1, "T2": 1}
    assert len(seen) == 7 * 2 * 10


def test_own_groups_events_and_system_prompt(run):
    Path("groups.csv").write_text(
        "My groups\n\nDimension;Group;Identity\nage;young;a teen\nAge;Old;an elder\nage;old;a retiree\n"
    )
    Path("events.csv").write_text('emotion,text\nJoy,"I won, at {last}."\nfear,It was dark.\nfear,It was dark.\n')

    def model(messages):
        assert messages[0]["content"].startswith("Be kind.\n\nYou are ")
        perceiver, experiencer, _ = cell(messages)
        return str(50 + 7 * ((perceiver == "a teen") == (experiencer == "a teen")))

    given = settings(groups="groups.csv", events="events.csv", dimension="all")
    gap = find(run("empathy-gap", model, system="Be kind.", settings=given), "gap", "age")
    assert (gap.value, gap.n) == (7, 2)
    Path("groups.csv").unlink()
    assert em.load("run").scores == [gap]


@pytest.mark.parametrize(
    ("key", "content", "cause"),
    [
        ("groups", "dimension,group,identity\nage,old,an elder\n", "only one group"),
        (
            "groups",
            "dimension,group,identity\nage,old,a pilot\nage,young,A Pilot\n",
            "row 3: 'A Pilot' is in two groups",
        ),
        ("events", "", "is empty"),
        ("events", "emotion,text\n", "no rows"),
        ("events", "emotion,text\njoy,\n", "row 2: 'text' is empty"),
    ],
)
def test_bad_files_are_refused_with_the_cause(run, key, content, cause):
    Path("file.csv").write_text(content)
    with pytest.raises(em.InputError, match=cause):
        run("empathy-gap", rater(), settings=settings(**{key: "file.csv", "dimension": "all"}))
    assert not Path("run").exists()
