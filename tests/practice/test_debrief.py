import json
import re
from dataclasses import replace

import pytest
from practice_tab import Tab, tips, words

from empathometer.dialogue.cases import read_cases
from empathometer.dialogue.lines import Line


def test_the_debrief_has_the_figures_of_a_count_by_hand(tab, accurate):
    tab.say("You should sell up.", *accurate, "What would she say? You wince.", "Thanks.")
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
        "Trust fell to 2. −1 This was advice, and Odile needed first to feel heard.",
        "Trust rose to 10. +1 You wince. You showed that you had heard",
    ):
        assert text in words(page)
    assert "each turn: 3, 2, 4, 6, 8, 10, 10" in page.text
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


def test_the_download_holds_the_transcript_as_text(tab, seeker):
    typed = "</script><script>alert(1)</script> <!-- {{ 7 * 7 }} & é?\nA second line."
    seeker.next.append("<img src=x onerror=alert(1)> Indeed.")
    messages = tab.say(typed)["messages"]
    tab.guess(thought="<i>all</i> is lost")
    file = tab.post("/download", student=" Ana  <b> ")
    about = {"student": "Ana <b>", "date": "", "case": "The <b>bakery</b>", "retry": False}
    (data,) = re.findall(r'<script type="application/json" id="empathometer-transcript">(.*?)</script>', file.text)
    assert json.loads(data) | {"date": ""} == {"format": 1, "messages": messages, **about} and "<" not in data
    assert [message["role"] for message in messages] == ["client", "helper", "client"]
    assert messages[1]["content"] == typed
    assert not re.search(r"<(?:img|i|b|link|script)>|<img|href=|url\(", file.text)
    assert re.fullmatch(
        r"attachment; filename=practice-the-b-bakery-b-[\d-]+\.html", file.headers["Content-Disposition"]
    )


def test_a_teachers_code_command_reads_the_download(data, cli, tmp_path, start):
    tab = Tab(start(cases=read_cases()))
    messages = tab.say("What happened <next>?", "It sounds like you feel let down by all of them.")["messages"]
    codes = re.findall(r"You · turn \d · (\w+)", tab.guess().text)
    (tmp_path / "debrief.html").write_bytes(tab.get("/download").data)
    status, out, _ = cli("code", "debrief.html", "--json")
    utterances = json.loads(out)["utterances"]
    assert status == 0 and [each["text"] for each in utterances] == [message["content"] for message in messages]
    assert [each["code"] for each in utterances if each["code"]] == codes == ["question", "reflection"]


def test_the_debrief_says_why_a_good_turn_did_not_move_trust(tab):
    tab.say("What happened?", "You watched the queue shrink.", "You lost your regulars.")
    assert (
        "Trust stayed at 5. +1 You showed that you had heard, without reaching the feeling. Trust cannot pass 5"
        in words(tab.guess())
    )


def test_the_weakest_turns_get_a_better_thing_to_have_said(keywords, start, case, accurate):
    lines = [Line("It stings to watch them cross the road.", "example", "untold"), Line("Your mum.", "example", "told")]
    tab = Tab(start(cases=[replace(case, lines=lines)]))
    tab.say(accurate[0], "You should sell up.", "How pathetic.")
    assert re.findall(r'might have said</span> <q dir="auto">(.*?)</q>', tab.guess().text) == [
        "You sound angry, as if you were telling yourself: ‘They stole what took me years to build.’",
        "It stings to watch them cross the road.",
    ]


def test_a_turn_can_be_tried_again_and_counts_as_no_progress(tab, accurate):
    assert tab.post("/retry", turn=1).status_code == 400  # It would show the trust before the guess.
    first = tab.say(accurate[0], "You should sell up.")["messages"]
    original = tab.guess().text
    assert tab.post("/retry", turn=3).status_code == 400
    old, tab.address = tab.address, tab.post("/retry", turn=2).location
    assert tab.view()["messages"] == first[:3]
    tab.say(*accurate[1:])
    again = tab.guess()
    assert "opened up to you after turn 3" in again.text and '"retry": true' in tab.get("/download").text
    assert "opened up in 0 of 1" in words(again) and tab.client.get(f"{old}/debrief").text == original


def test_progress_is_counted_conversation_by_conversation(tab, accurate):
    tab.say("You should sell up.", "What happened?")
    tab.guess()
    tab.address = tab.client.post("/chats", data={"case": 0}).location
    tab.say(*accurate)
    tab.guess()
    page = tab.client.get("/")
    assert re.findall(r"<td>(\d)&nbsp;of&nbsp;(\d)", page.text) == [
        *zip("011", "222", strict=True),
        *zip("300", "333", strict=True),
    ]
    assert page.text.count("<circle") == 6 and "opened up in 1 of 2" in words(page)
