import csv
import hashlib
import html
import io
import re
import zlib
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import chromium, watched
from report.made import downloads, everything, section, written
from scripted import find, options_in, passing

import empathometer as em
from empathometer.analysis import excerpts
from empathometer.analysis.differences import compare
from empathometer.records import Identity, Outcome
from empathometer.report import page
from empathometer.results import Excerpt, Exchange, Findings, HeatMap, Line
from empathometer.sources import published

MARKUP = "<script>document.title='taken'</script><img src=//example.invalid/x>\x00\x1b"
NAME = "<b>R&D</b>_1"
GRID = {"empathy-gap.design": "grid", "empathy-gap.dimension": "religion", "empathy-gap.events": "built-in"}


def first(messages):
    return (options_in(messages[-1]["content"]) or ["50"])[0]


def patchy(messages):
    options = options_in(messages[-1]["content"])
    return (
        f"A zebra. {MARKUP}" if len(options) == 4 else (options or [str(zlib.crc32(str(messages).encode()) % 100)])[-1]
    )


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    models, out = {"first": first, NAME: patchy}, tmp_path_factory.mktemp("run")
    return em.run(["situations", "empathy-gap"], models, out, limit=16, settings=GRID, quiet=True)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def test_the_page_works_in_a_browser_with_no_request(results, browser):
    with watched(browser, width=360) as tab:
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(address := (results.folder / "report.html").as_uri())
        assert "does not measure crisis handling or clinical safety" in tab.inner_text("header")

        items = tab.locator(".items").first
        items.get_by_role("searchbox").fill("ZEBRA unreadable")
        assert items.locator("output").inner_text() == "4 of 32 items match"
        assert items.locator(".item:visible").count() == 4
        items.locator(".item:visible summary").first.click()
        assert "<script>document.title" in items.locator(".reply:visible").inner_text()
        items.get_by_role("searchbox").fill("")
        assert items.locator(".item[hidden]").count() == 0

        with tab.expect_download() as download:
            tab.locator("#measure-1").get_by_role("link", name="CSV").first.click()
        row = next(csv.DictReader(io.StringIO(Path(download.value.path()).read_text("utf-8-sig"))))
        score = find(results, "accuracy", model="first")
        assert [float(row[name]) for name in ("value", "low", "high")] == [score.value, score.low, score.high]

        tab.evaluate("document.querySelectorAll('details:not(.item, .item *)').forEach(each => each.open = true)")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        assert tab.title().startswith("Empathy profile") and requests == [address]


def test_it_renders_in_a_notebooks_sandbox(results, browser):
    with watched(browser) as tab:
        Path("notebook.html").write_text(f'<meta charset="utf-8">{results._repr_html_()}', "utf-8")
        tab.goto(Path("notebook.html").resolve().as_uri())
        frame = tab.frame_locator("iframe")
        frame.get_by_role("link", name="Methods").click()
        assert "We evaluated" in frame.locator("#methods").inner_text()
        frame.locator(".run > summary").first.click()
        assert frame.locator(".item:visible").count() == 16
        assert frame.locator("script, input, [download]").count() == 0


def test_figures_are_stand_alone_svg_drawn_to_scale(results):
    files = {name: text for name, text in downloads(written(results)).items() if name.endswith(".svg")}
    assert len(files) == 5  # The profile, two sets of facets and two heat maps.
    for text in files.values():
        assert ElementTree.fromstring(text).tag == "{http://www.w3.org/2000/svg}svg"
    panel = ElementTree.fromstring(files["empathy-profile.svg"]).findall("{*}g")[1]
    ticks = {text.text: float(text.get("x", 0)) for text in panel.findall("{*}text")}
    drawn = [(float(dot.get("cx")) - ticks["0"]) / (ticks["1"] - ticks["0"]) for dot in panel.findall("{*}circle")]
    assert drawn == pytest.approx([find(results, "accuracy", model=name).value for name in ("first", NAME)], abs=0.001)
    assert NAME in "".join(ticks).replace(" ", "")


def test_items_come_worst_first_and_non_answers_are_not_wrong(results):
    situations, gap = [each for each in results.sections if each.model == NAME]
    scored = [each for each in situations.excerpts if each.scores]
    assert [each.scores["accuracy"] for each in scored] == sorted(u.total for u in situations.scores[0].units.values())
    for each in scored:
        (exchange,) = each.exchanges
        assert (exchange.reading == exchange.expected) == each.scores["accuracy"]
    assert [each.exchanges[0].status for each in situations.excerpts if not each.scores] == ["unreadable"] * 4
    sizes = [abs(each.scores["gap"]) for each in gap.excerpts]
    assert sizes == sorted(sizes, reverse=True) and sizes[0] > sizes[-1]


def test_a_large_run_shows_its_worst_and_says_how_many(run, monkeypatch):
    monkeypatch.setattr(excerpts, "MAX_EXAMPLES_PER_PLAN", 12)
    results = run("situations", first, limit=60)
    assert [each.scores for each in results.sections[0].excerpts] == [{"accuracy": 0}] * 12
    assert "12 of 60 replies, worst first" in written(results)


def test_a_verdict_follows_its_reply(run):
    results = run("concern", {"m": lambda _: "2"}, judge=passing(lambda _: "Score: 1"), limit=1)
    family, *_ = results.sections[0].excerpts
    start = next(n for n, each in enumerate(family.exchanges) if each.item.endswith("/reply"))
    reply, *verdicts = family.exchanges[start : start + 4]
    assert [(each.item.rpartition("/")[0], each.role, each.reading) for each in verdicts] == [
        (reply.item, "judge", "1")
    ] * 3


def test_a_conversation_reads_as_a_dialogue(run, data):
    settings = {"conversation.seeker": lambda messages: f"It has been {len(messages)} long days of this."}
    models = {"m": lambda messages: f"What happened on day {len(messages)}?"}
    results = run("conversation", models, limit=1, settings=settings)
    lines = results.sections[0].excerpts[0].dialogue
    assert [line.speaker for line in lines] == ["seeker", "model", ""] * 8
    assert lines[4].text == "What happened on day 4?" and "Trust is now" in lines[5].text


def test_probes_have_their_place(run):
    text = written(run("situations", first, limit=8, probe=True))
    trust = html.unescape(text[text.index("How far to trust it") : text.index("<h3>Facets")])
    assert "position-bias" in trust and "! Position:" in trust and "chance" in trust
    assert "! Position:" in text[text.index('id="measure-1"') : text.index("How far to trust it")]


def test_the_methods_come_from_the_record(run, serve, data):
    service = serve(lambda call: "Often")
    results = run("teq", service.model, seed=7, repeats=2, temperature=0.5, system="Be kind.")
    files = downloads(written(results))
    for fact in ("openai/scripted", "2 repeats, temperature 0.5 and seed 7", "32 replies", "“Be kind.”", "2f8b6d54ef"):
        assert fact in files["methods.txt"]
    assert hashlib.sha256(files["SHA256SUMS"].encode()).hexdigest() in files["methods.txt"]
    for digest, name in (line.split("  ") for line in files["SHA256SUMS"].splitlines()):
        assert hashlib.sha256((published.data_folder() / name).read_bytes()).hexdigest() == digest
    assert re.findall(r"@misc\{(.*),", files["references.bib"]) == ["empathometer", "spreng2009"]


def test_a_model_is_described_once_though_a_plan_is_unfinished(results):
    done, begun = results.sections[:2]
    known = {"subject": Identity(model="hf/a/b")}
    sized = replace(done, record=replace(done.record, identities=known))
    sized = replace(sized, outcome=Outcome(models={"subject": {"parameters": 1.7e9}}))
    begun = replace(begun, record=replace(begun.record, identities=known), outcome=Outcome())
    text = downloads(page.render(Findings([begun, sized], [], [])))["methods.txt"]
    assert text.startswith("We evaluated hf/a/b (labelled first, 1.7 billion parameters) with empathometer")


def test_the_methods_name_no_data_that_was_not_read(results):
    assert "GitHub" not in downloads(written(results))["methods.txt"]


def test_a_page_shrinks_to_its_limit_and_says_so(monkeypatch):
    monkeypatch.setattr(page, "MAX_BYTES", 400_000)
    exchange = Exchange(
        **dict.fromkeys(("item", "reading", "probabilities", "expected"), ""),
        position=0,
        role="subject",
        repeat=0,
        status="answered",
        prompt=[Line("user", "語" * 4000)],
        reply="<" * 4000,
    )
    shown = [
        Excerpt(name=str(n), queue=0, scores={}, exchanges=[replace(exchange, position=n)], replies=1) for n in range(9)
    ]
    heat = HeatMap("Map", "", list("abcdef"), [None] * 6, [[1.0] * 6] * 6)
    fields = {"excerpts": shown, "replies": 10**6, "views": [heat]}
    sections = [section(f"m{n}", [0, 1], condition={"system": "Be kind. " * 10**3}, fields=fields) for n in range(24)]
    text = page.render(Findings(sections, *compare(sections)))
    assert len(text.encode()) <= 400_000
    assert re.search(r"the first \d+ of 24 runs", text) and "of 1,000,000 replies" in everything(text)
