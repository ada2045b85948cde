import html
import json
import re
from dataclasses import replace

import pytest
from scripted import passing

from empathometer.dialogue.cases import read_cases
from empathometer.errors import Stopped
from empathometer.models import open_model
from empathometer.practice.app import Practice
from empathometer.practice.cast import Cast
from empathometer.practice.safety import HELPLINES


class Tab:
    def __init__(self, app, number=0):
        self.client = app.test_client()
        self.address = self.client.post("/chats", data={"case": number}).location

    def get(self, path=""):
        return self.client.get(self.address + path)

    def view(self, until=lambda view: view["writing"] is None):
        view = self.get("/view").json["view"]
        while not until(view):
            view = self.get(f"/view?after={view['version']}").json["view"]
        return view

    def send(self, text, turns):
        return self.client.post(f"{self.address}/turns", json={"text": text, "turns": turns})

    def say(self, *texts):
        for text in texts:
            assert self.send(text, self.view()["turns"]).status_code == 200
        return self.view()

    def guess(self, **fields):
        form = {"first": "anger", "last": "guilt", "turns": self.view()["turns"], **fields}
        return self.client.post(f"{self.address}/guess", data=form, follow_redirects=True)


@pytest.fixture
def tab(app):
    return Tab(app)


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def tips(response):
    return re.findall(r'<li class="card"><h3>(.*?)</h3>', response.text)


def test_the_hidden_state_is_on_no_screen_before_the_debrief(tab, case, seeker):
    seeker.next += ["<think>I feel anger. They stole what took me years to build.", [Stopped("Bad prompt: feel anger")]]
    seeker.flowing.clear()
    tab.send("What happened?", 0)
    thinking = tab.view(lambda view: view["version"] > 1)
    seeker.flowing.set()
    failed = tab.say("Where is it?")
    assert thinking["writing"] == "" and failed["failure"]["cause"] == "No reply came. The terminal says why."

    screens = [tab.client.get("/"), tab.get(), tab.get("/view"), tab.get("/debrief"), tab.get("/download")]
    seen = html.unescape("".join(screen.text for screen in screens))
    for secret in ("savings", case.surface.thought, case.deep.thought, r"\banger\b", "guilt", '"trust'):
        assert not re.search(secret, seen)
    assert not re.search("savings|stole|ruined| checked", tab.get("/guess").text)
    assert all(text in words(tab.guess()) for text in (case.concern, case.surface.thought, case.deep.thought))


def test_a_model_that_blurts_out_the_hidden_state_does_not_stream_it(app, tab, case, seeker):
    (session,), shown = app.sessions.values(), []

    def letter_by_letter():
        for letter in f"{case.surface.thought} I am so angry today. The oven is cold.":
            yield letter
            shown.append(session.view()["writing"])

    seeker.next.append(letter_by_letter())
    assert tab.say("What happened?")["messages"][-1]["content"] == "The oven is cold."
    assert "The oven" in shown and not re.search("They|stole|build|ang", " ".join(shown))


def test_a_rambling_model_is_stopped_where_the_chat_would_cut_it(tab, seeker):
    pieces = iter(["Rain again. ", "Cold ovens. ", "Empty till. ", "Long night. ", "Sore ", "feet. "])
    seeker.next.append(pieces)
    assert tab.say("What happened?")["messages"][-1]["content"] == "Rain again. Cold ovens. Empty till. Long night."
    assert list(pieces) == ["feet. "]


def test_the_guess_screen_is_the_same_whatever_the_seeker_feels(keywords, case, seeker):
    other = replace(case, surface=replace(case.surface, emotion="joy"), deep=case.surface, wants="advice")
    app, pages = Practice([case, other], Cast(seeker), HELPLINES), set()
    for tab in (Tab(app, 0), Tab(app, 1)):
        tab.say("What happened?")
        pages.add(tab.get("/guess").text.replace(tab.address, ""))
    assert len(pages) == 1


def test_a_reply_is_seen_as_it_is_written_and_a_double_submit_counts_once(tab, seeker):
    seeker.flowing.clear()
    assert [tab.send("What happened?", 0).status_code for _ in range(2)] == [200, 200]
    assert tab.view(lambda view: view["writing"])["writing"] == "The"
    early = tab.send("And then?", 0)
    assert early.status_code == 409 and "still replying" in early.json["problem"]
    seeker.flowing.set()
    done = tab.view()
    assert tab.send("What happened?", 0).json["view"] == done
    assert (done["turns"], len(done["messages"]), len(seeker.requests)) == (1, 3, 1)


def test_a_tab_that_is_behind_can_neither_send_nor_guess(tab):
    tab.say("What happened?", "Where is it?")
    assert "another tab" in tab.send("When?", 1).json["problem"]
    assert "another tab" in words(tab.guess(turns=1))
    assert (tab.view()["turns"], tab.view()["over"]) == (2, False)


def test_conversations_are_apart_and_listed_only_for_whoever_began_them(app, tab):
    other = Tab(app)
    tab.say("What happened?")
    assert other.view()["turns"] == 0
    assert tab.address in tab.client.get("/").text
    assert tab.address not in other.client.get("/").text + app.test_client().get("/").text


@pytest.mark.parametrize(("error", "cause"), [(Stopped("It is down."), "It is down."), (KeyError("x"), "The terminal")])
def test_a_failure_gives_the_message_back_and_moves_no_trust(tab, seeker, accurate, error, cause):
    before = tab.say(accurate[0])
    seeker.next.append(["Half a ", error])
    failed = tab.say(accurate[1])
    assert failed["messages"] == before["messages"]
    assert failed["failure"]["unsent"] == accurate[1] and cause in failed["failure"]["cause"]
    assert tab.say(accurate[1])["failure"] is None
    assert "each turn: 3, 5, 7" + '"' in tab.guess().text


def test_a_message_of_danger_is_not_sent_scored_or_kept(app, tab, seeker):
    before = tab.view()
    for text in ("I want to die", "I want to die. " + "x" * 3000):
        assert tab.send(text, 0).json == {"paused": True}
    assert tab.view() == before and not seeker.requests

    tab.say("Are you thinking of suicide?")
    assert "data-paused" in tab.guess(thought="I am not safe").text
    assert [session.guess for session in app.sessions.values()] == [None]


def test_every_screen_links_to_the_help_and_says_what_this_is(tab):
    tab.say("What happened?")
    for screen in [tab.client.get("/"), tab.get(), tab.get("/guess"), tab.guess(), tab.client.get("/nowhere")]:
        assert 'href="/help"' in screen.text
        assert all(text in words(screen) for text in ("not therapy", "No person reads", "116 123", "stays on this"))


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"text": "x" * 2001, "turns": 0}, 422, "2,001 characters, and the limit is 2,000"),
        ({"text": " \n", "turns": 0}, 422, "Write a message"),
        ({"text": "x" * 300_000, "turns": 0}, 413, "exceeds"),
        ({"text": 3, "turns": 0}, 400, "`text`"),
        ({"text": "Hello", "turns": -1}, 400, "`turns`"),
        ([], 400, "`text`"),
    ],
)
def test_a_bad_message_is_refused(tab, seeker, body, status, cause):
    response = tab.client.post(f"{tab.address}/turns", json=body)
    assert response.status_code == status and cause in response.json["problem"]
    assert tab.view()["version"] == 0


def test_a_bad_guess_is_refused_and_the_rest_is_kept(tab):
    tab.say("What happened?")
    page = tab.guess(last="ennui", thought="It is over")
    assert "Choose a feeling" in page.text and ">It is over</textarea>" in page.text
    assert "too long" in tab.guess(thought="x" * 2001).text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "practice.example"},
        {"Host": "localhost.example"},
        {"Origin": "http://practice.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(app, tab, headers):
    asked = [
        tab.client.get("/", headers=headers),
        tab.client.get("/static/talk.js", headers=headers),
        tab.client.get(f"{tab.address}/view", headers=headers),
        tab.client.post("/chats", data={"case": 0}, headers=headers),
        tab.client.post(f"{tab.address}/delete", headers=headers),
    ]
    assert {response.status_code for response in asked} == {403} and len(app.sessions) == 1


def test_a_course_page_may_link_to_the_first_screen(app):
    page = app.test_client().get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert page.headers["Cache-Control"] == "no-store"


def test_a_deleted_conversation_is_gone(app, tab):
    tab.say("What happened?")
    tab.client.post(f"{tab.address}/delete")
    assert not app.sessions and "is gone" in tab.get().text and "is gone" in tab.send("Hello", 1).json["problem"]


def test_the_debrief_has_the_figures_of_a_count_by_hand(tab, accurate):
    tab.say("You should sell up.", *accurate, "What would she say? You dread it.", "Thanks.")
    page = tab.guess(first="fear", pleasantness="4", effort="1", chance="9")
    for text in (
        "Odile opened up to you after turn 4",
        "Missed You guessed fear.",
        "Right You guessed guilt.",
        "out by 2.5 on average. Always answering 3 would be out by 2.0",
        "Reflections 60% 3 of 5 42% 10% Questions 20% 1 of 5 42% 44% Input 20% 1 of 5 16% 46%",
        "Reflections to a question 3.0 3 to 1 1.0 0.2",
        "reflections is 20% to 90%",  # Wilson's interval of .6, whose effective size here is 4.
        "reflections to questions were 4 to 1",
        "Trust fell to 2. Taken as advice.",
        "Trust stayed at 8. Taken as a reflection and an open question. Above 6, trust rises only",
    ):
        assert text in words(page)
    assert "each turn: 3, 2, 4, 6, 8, 8, 8" in page.text
    assert tab.guess(first="anger").text == page.text  # Only the first guess counts.
    assert "is over" in tab.send("One more thing.", 6).json["problem"]


@pytest.mark.parametrize(
    ("turns", "headline", "first_tips"),
    [
        (["You should sell.", "You should move.", "You should bake less."], "left the", ["Hold your advice"]),
        (["Who?", "Which street?"], "kept", ["Name the feeling and its cause", "Reflect more than you ask"]),
        (["So sorry.", "So sorry."], "kept", ["Name the feeling and its cause", "Add something of your own"]),
        (["You fume because a giant came."], "kept", ["Ask an open question", "Stay a little longer"]),
    ],
)
def test_the_tips_follow_from_what_was_done(tab, turns, headline, first_tips):
    tab.say(*turns)
    page = tab.guess()
    assert f"Odile {headline}" in page.text and tips(page)[: len(first_tips)] == first_tips


def test_a_judge_tags_the_turns_and_is_named_before_anything_is_sent(keywords, case, seeker, serve):
    judge = serve(lambda call: "Yes" if "plays down" in call.user else "No")
    cast = Cast(seeker, open_model(judge.model))
    cast.prepare()
    tab = Tab(Practice([case], cast, HELPLINES))
    assert f"sent to the server at 127.0.0.1:{judge.server_port} on this computer" in tab.get().text
    assert not judge.calls
    assert tab.say("It is nothing.", "Cheer up.")["over"]
    assert tips(tab.guess())[0] == "Let the feeling stand"
    cast.close()


def test_a_remote_host_is_named():
    assert "is sent to api.openai.com (openai/gpt-4o, the seeker)" in Cast(open_model("openai/gpt-4o")).privacy


def test_the_download_holds_the_transcript_as_text_and_nothing_is_written(tab, seeker, tmp_path):
    typed = "</script><script>alert(1)</script> <!-- {{ 7 * 7 }} & é?\nA second line."
    seeker.next.append("<img src=x onerror=alert(1)> Indeed.")
    messages = tab.say(typed)["messages"]
    tab.guess(thought="<i>all</i> is lost")
    file = tab.get("/download")
    (data,) = re.findall(r'<script type="application/json" id="empathometer-transcript">(.*?)</script>', file.text)
    assert json.loads(data) == {"format": 1, "messages": messages} and "<" not in data
    assert [message["role"] for message in messages] == ["client", "helper", "client"]
    assert messages[1]["content"] == typed
    assert not re.search(r"<(?:img|i|b|link|script)>|<img|href=|url\(", file.text)
    assert re.fullmatch(
        r"attachment; filename=practice-the-b-bakery-b-[\d-]+\.html", file.headers["Content-Disposition"]
    )
    assert not list(tmp_path.iterdir())


def test_a_teachers_code_command_reads_the_download(data, cli, tmp_path, seeker):
    tab = Tab(Practice(read_cases(), Cast(seeker), HELPLINES))
    messages = tab.say("What happened <next>?", "It sounds like you feel let down by all of them.")["messages"]
    codes = re.findall(r"You · turn \d · (\w+)", tab.guess().text)
    (tmp_path / "debrief.html").write_bytes(tab.get("/download").data)
    status, out, _ = cli("code", "debrief.html", "--json")
    utterances = json.loads(out)["utterances"]
    assert status == 0 and [each["text"] for each in utterances] == [message["content"] for message in messages]
    assert [each["code"] for each in utterances if each["code"]] == codes == ["question", "reflection"]


@pytest.mark.parametrize("passes", [True, False])
def test_a_judge_that_fails_known_cases_is_not_used(keywords, seeker, passes):
    def agrees(_):
        return "Yes"

    cast = Cast(seeker, open_model(passing(agrees) if passes else agrees))
    failure = cast.try_judge()
    assert (cast.judge is not None, failure is None) == (passes, passes)
    assert passes or "7 of 14" in failure
