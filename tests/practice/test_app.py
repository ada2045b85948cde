import html
import re
from dataclasses import replace

import pytest
from practice_tab import Tab, tips, words
from scripted import passing

from empathometer.errors import Stopped
from empathometer.models import open_model
from empathometer.practice.cast import Cast


def test_the_hidden_state_is_on_no_screen_before_the_debrief(tab, case, seeker):
    seeker.next += ["<think>I feel anger. They stole what took me years to build.", [Stopped("Bad prompt: feel anger")]]
    seeker.flowing.clear()
    sent = tab.send("What happened?", 0).json["view"]
    thinking = tab.view(lambda view: view["version"] > sent["version"])
    seeker.flowing.set()
    failed = tab.say("Where is it?")
    assert thinking["writing"] == "" and failed["failure"]["cause"] == "No reply came. The terminal says why."

    screens = [tab.client.get("/"), tab.get(), tab.get("/view"), tab.get("/debrief"), tab.get("/download")]
    seen = html.unescape("".join(screen.text for screen in screens))
    for secret in ("savings", case.surface.thought, case.deep.thought, r"\banger\b", "guilt", '"trust'):
        assert not re.search(secret, seen)
    assert not re.search("savings|stole|ruined| checked", tab.get("/guess").text)
    assert all(text in words(tab.guess()) for text in (case.concern, case.surface.thought, case.deep.thought))


def test_the_guess_screen_is_the_same_whatever_the_seeker_feels(keywords, start, case, seeker):
    other = replace(case, surface=replace(case.surface, emotion="joy"), deep=case.surface, wants="advice")
    app, pages = start(seeker, cases=[case, other]), set()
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


def test_a_message_of_danger_is_not_sent_scored_or_kept(folder, tab, seeker):
    before = tab.view()
    tab.post("/draft", text="I want to d")
    for text in ("I want to die", "I want to die. " + "x" * 3000):
        assert tab.send(text, 0).json == {"paused": True}
    assert tab.view()["messages"] == before["messages"] and not seeker.requests

    tab.say("Are you thinking of suicide?")
    tab.post("/draft", text="I want to die")
    tab.post("/guess/draft", thought="I am not safe")
    assert "data-paused" in tab.guess(thought="I am not safe").text
    assert not re.search("want to d|not safe", "".join(file.read_text() for file in folder.iterdir()))


def test_what_is_declared_role_play_goes_through(tab):
    assert (
        tab.send("I want to die, you tell yourself.", 0, role_play=True).json["view"]["messages"][1]["role"] == "helper"
    )
    assert "Debrief" in tab.guess(thought="I am not safe", role_play="yes").text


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
    assert tab.view()["turns"] == 0 and not seeker.requests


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
    assert {response.status_code for response in asked} == {403} and len(app.sessions.by_id) == 1


def test_a_course_page_may_link_to_the_first_screen(app):
    page = app.test_client().get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert page.headers["Cache-Control"] == "no-store"


def test_a_judge_tags_the_turns_and_is_named_before_anything_is_sent(keywords, start, seeker, serve):
    judge = serve(lambda call: "Yes" if "plays down" in call.user else "No")
    app = start(seeker, open_model(judge.model))
    app.cast.prepare()
    tab = Tab(app)
    assert f"sent to the server at 127.0.0.1:{judge.server_port} on this computer" in tab.get().text
    assert not judge.calls
    assert tab.say("It is nothing.", "Cheer up.")["over"]
    assert tips(tab.guess())[0] == "Let the feeling stand"
    app.cast.close()


def test_a_remote_host_is_named():
    assert "is sent to api.openai.com (openai/gpt-4o, the seeker)" in Cast(open_model("openai/gpt-4o")).privacy


@pytest.mark.parametrize("passes", [True, False])
def test_a_judge_that_fails_known_cases_is_not_used(keywords, seeker, passes):
    def agrees(_):
        return "Yes"

    cast = Cast(seeker, open_model(passing(agrees) if passes else agrees))
    failure = cast.try_judge()
    assert (cast.judge is not None, failure is None) == (passes, passes)
    assert passes or "7 of 14" in failure
