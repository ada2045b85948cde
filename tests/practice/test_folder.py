import pytest
from practice_tab import Tab, words

from empathometer.practice.folder import Folder

OPENING = {"Sec-Fetch-Dest": "document"}


def test_a_debrief_is_the_same_after_a_restart_with_other_cases(tab, start, accurate, case):
    tab.say("You should sell up.", *accurate)
    tab.guess(thought="All is lost", effort="4")
    again = start(cases=[]).test_client()
    assert again.get(f"{tab.address}/download").text == tab.get("/download").text
    assert case.concern in words(again.get(f"{tab.address}/debrief"))


def test_earlier_conversations_are_listed_for_their_own_browser_and_the_first_to_come(tab, start):
    tab.say("What happened?")
    app = start()
    first, second, own = (app.test_client() for _ in range(3))
    own.set_cookie("empathometer_visitor", tab.client.get_cookie("empathometer_visitor").value)
    assert [tab.address in each.get("/", headers=OPENING).text for each in (first, second, own)] == [True, False, True]


def test_deleting_asks_first_and_takes_nobody_elses(app, tab, folder):
    other = Tab(app)
    (folder / "notes.txt").write_text("Mine")
    assert "Delete your conversation with Odile?" in tab.get("/delete").text and len(list(folder.iterdir())) == 3
    tab.client.post("/delete")
    assert "is gone" in tab.get().text and "is gone" in tab.send("Hello", 1).json["problem"]
    other.post("/delete")
    assert [file.name for file in folder.iterdir()] == ["notes.txt"]


def test_a_reply_that_comes_after_the_deleting_saves_nothing(app, tab, seeker, folder):
    (session,) = app.sessions.by_id.values()
    seeker.flowing.clear()
    tab.send("What happened?", 0)
    tab.post("/delete")
    seeker.flowing.set()
    session.keep_draft("Late")
    assert not list(folder.iterdir())


@pytest.mark.parametrize("damage", [lambda text: text[:100], lambda text: text.replace('"format":1', '"format":2')])
def test_a_file_that_cannot_be_read_is_named_and_left(tab, folder, caplog, damage):
    (file,) = folder.iterdir()
    file.write_text(damage(file.read_text()))
    assert Folder(folder).load() == [] and file.name in caplog.text and file.exists()


def test_a_failure_to_save_is_shown_and_the_conversation_goes_on(tab, folder):
    folder.rename(folder.with_name("moved"))
    view = tab.say("What happened?")
    assert view["turns"] == 1 and f"cannot be saved in {folder}" in view["unsaved"]
