"""The page in a real browser."""

from threading import Event
from urllib.parse import urlsplit

import pytest
from browser import chromium, watched
from playwright.sync_api import expect
from scripted import events

from empathometer.errors import Stopped
from empathometer.models import open_model
from empathometer.practice.serving import listen, serving

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def address(app, browser):
    with listen(0) as listener, serving(app, listener) as address:
        yield address


def tab_to(page, target):
    """Reach an element by keyboard alone."""
    target.wait_for()
    page.wait_for_load_state()
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The Tab key never reaches {target}.")


def press(page, role, name):
    tab_to(page, page.get_by_role(role, name=name))
    page.keyboard.press("Enter")


def say(page, text):
    expect(page.get_by_label("Your reply")).to_be_focused()
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def settled(page, bubbles):
    expect(page.locator("#talk li:not(.writing)")).to_have_count(bubbles)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def begin(page, address):
    page.goto(address)
    page.get_by_role("button", name="Talk with Odile").click()
    return page.get_by_label("Your reply")


def test_from_first_screen_to_debrief_by_keyboard_on_a_narrow_screen(
    browser, address, seeker, case, accurate, tmp_path
):
    markup = "<img src=x onerror=alert(1)>" + "w" * 80
    with watched(browser, width=360, height=640) as page:
        page.goto(address)
        expect(page.get_by_role("heading", name=case.title)).to_be_visible()
        assert fits(page)
        press(page, "button", "Talk with Odile")

        seeker.flowing.clear()
        say(page, markup)
        expect(page.locator(".writing .words")).to_have_text("The")
        page.keyboard.press("Enter")
        seeker.flowing.set()
        expect(page.get_by_role("status")).to_have_text("Odile: The oven is still warm, and nobody has come in.")
        expect(page.locator("#talk .helper .words")).to_have_text(markup)

        for turn, text in enumerate([*accurate, "What would she say?", "Who knows?", "Since when?", "Thanks."], 2):
            say(page, text)
            settled(page, 2 * turn + 1)
        expect(page.locator("#talk .words").nth(8)).to_have_text(case.concern)
        expect(page.get_by_role("link", name="Guess what Odile felt")).to_be_focused()
        assert fits(page)
        page.keyboard.press("Enter")

        for field, keys in [("first", ["Space"]), ("last", ["ArrowDown"] * 4)]:  # Anger, then guilt.
            tab_to(page, page.locator(f"[name={field}]").first)
            for key in keys:
                page.keyboard.press(key)
        assert fits(page)
        press(page, "button", "Show my debrief")

        expect(page.locator("h1")).to_have_text("Odile opened up to you after turn 4")
        expect(page.locator(".feeling .code")).to_have_text(["Right", "Right"])
        expect(page.locator(".coded .code")).to_have_text(
            ["courtesy", *["reflection"] * 3, *["open question"] * 3, "courtesy"]
        )
        assert fits(page)
        with page.expect_download() as download:
            press(page, "button", "Download debrief")
        download.value.save_as(tmp_path / "debrief.html")
        page.goto((tmp_path / "debrief.html").as_uri())
        expect(page.locator(".coded .helper").first).to_contain_text(markup)
        expect(page.locator(".concern")).to_have_css("border-left-width", "4px")


def test_nothing_is_lost_to_a_reload_a_failure_a_pause_or_a_second_tab(browser, address, seeker):
    with watched(browser) as page:
        box = begin(page, address)
        seeker.flowing.clear()
        say(page, "What happened?")
        expect(box).to_be_empty()
        with page.expect_response("**/draft"):
            box.fill("Where is it?")
        page.reload()
        expect(page.locator(".writing .words")).to_have_text("The")
        expect(box).to_have_value("Where is it?")
        seeker.flowing.set()
        settled(page, 3)

        seeker.next.append(["Half a ", Stopped("The service is down.")])
        box.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("The service is down.")
        expect(box).to_have_value("Where is it?")
        settled(page, 3)
        box.press("Enter")
        settled(page, 5)

        say(page, "I want to die")
        expect(page.get_by_role("dialog")).to_contain_text("No person reads this page")
        expect(page.locator("#paused")).to_be_visible()
        assert page.evaluate("sessionStorage.length + localStorage.length") == 0 and len(seeker.requests) == 3
        page.get_by_role("button", name="Go on").click()
        expect(box).to_be_focused()

        second = page.context.new_page()
        second.goto(page.url)
        say(second, "Since when?")
        settled(second, 7)
        page.evaluate("dispatchEvent(new Event('focus'))")  # Without a screen, every tab has the focus all along.
        settled(page, 7)


def test_an_overlong_message_is_refused_and_stays_in_the_box(browser, address):
    with browser.new_page() as page:  # Not watched, since a browser logs every refusal as an error.
        box = begin(page, address)
        say(page, "word " * 500)
        expect(page.get_by_role("alert")).to_contain_text("the limit is 2,000")
        expect(box).to_have_value("word " * 500)


def test_a_conversation_its_draft_and_its_guess_survive_a_closed_browser_and_a_restart(
    browser, keywords, start, folder
):
    with listen(0) as listener, serving(start(), listener) as address, watched(browser) as page:
        box = begin(page, address)
        say(page, "What happened?")
        settled(page, 3)
        said = page.locator("#talk .words").all_inner_texts()
        with page.expect_response("**/draft"):
            box.fill("\nYou must be")
        page.get_by_role("link", name="Finish early").click()
        with page.expect_response("**/guess/draft"):
            page.locator("[name=first][value=fear]").check()

    with listen(0) as listener, serving(start(), listener) as address, watched(browser) as page:
        page.goto(address)
        expect(page.locator("footer")).to_contain_text(str(folder))
        page.get_by_role("link", name="The <b>bakery</b>", exact=True).click()
        expect(page.locator("#talk .words")).to_have_text(said)
        expect(page.get_by_label("Your reply")).to_have_value("\nYou must be")
        page.get_by_role("link", name="Finish early").click()
        expect(page.locator("[name=first][value=fear]")).to_be_checked()

        page.goto(address)
        page.get_by_role("link", name="Empty the folder").click()
        assert list(folder.iterdir())
        page.get_by_role("button", name="Yes, delete").click()
        expect(page.get_by_role("heading", name="Choose a case")).to_be_visible()
        assert not list(folder.iterdir())


def test_a_tab_left_open_over_a_restart_gets_its_unanswered_message_back(browser, keywords, start, seeker):
    with browser.new_page() as page:
        with listen(0) as listener, serving(start(seeker), listener) as address:
            box = begin(page, address)
            seeker.flowing.clear()
            say(page, "What happened?")
            expect(page.locator(".writing .words")).to_have_text("The")
        with listen(urlsplit(address).port) as listener, serving(start(), listener):
            expect(box).to_have_value("What happened?")
            box.press("Enter")
            settled(page, 3)


def test_a_hung_service_stalls_one_conversation_which_can_be_cancelled(browser, keywords, start, serve):
    released = Event()
    service = serve(lambda call: "It is quiet." if "hang" not in call.user or released.wait(60) else "")
    with (
        listen(0) as listener,
        serving(start(open_model(service.model)), listener) as address,
        watched(browser) as page,
    ):
        box = begin(page, address)
        say(page, "Does it hang?")
        other = page.context.new_page()
        begin(other, address)
        say(other, "What happened?")
        expect(other.locator("#talk .words").last).to_have_text("It is quiet.")

        expect(page.locator("#waiting")).to_contain_text("slow to come")
        page.get_by_role("button", name="Cancel").click()
        expect(box).to_have_value("Does it hang?")
        expect(page.locator("#turn")).to_have_text("Turn 1 of 8")
        box.fill("Who comes in?")
        box.press("Enter")
        settled(page, 3)
        released.set()
        expect(page.locator("#talk .helper .words")).to_have_text(["Who comes in?"])


def test_a_stream_that_ends_early_spends_no_turn(browser, keywords, start, serve):
    def piece(text, finish=None):
        return {"choices": [{"delta": {"content": text}, "finish_reason": finish}]}

    replies = iter([events(piece("I had a plan. ")), events(piece("I had a plan. "), piece("not now", "stop"))])
    service = serve(lambda _: next(replies))
    with (
        listen(0) as listener,
        serving(start(open_model(service.model)), listener) as address,
        watched(browser) as page,
    ):
        box = begin(page, address)
        say(page, "What happened?")
        expect(page.get_by_role("alert")).to_contain_text("broke off")
        expect(box).to_have_value("What happened?")
        expect(page.locator("#turn")).to_have_text("Turn 1 of 8")
        settled(page, 1)
        box.press("Enter")
        settled(page, 3)
        expect(page.locator("#talk .words").last).to_have_text("I had a plan. not now")


def test_after_a_pause_a_message_and_a_guess_can_be_sent_as_role_play(browser, address):
    with watched(browser) as page:
        begin(page, address)
        say(page, "I want to die, you think.")
        page.get_by_role("button", name="This was about the role-play").click()
        settled(page, 3)
        page.get_by_role("link", name="Finish early").click()
        for field in ("first", "last"):
            page.locator(f"[name={field}][value=fear]").check()
        page.locator("#thought").fill("I am not safe")
        page.get_by_role("button", name="Show my debrief").click()
        page.get_by_role("button", name="This was about the role-play").click()
        expect(page.locator("blockquote.words")).to_have_text("I am not safe")
