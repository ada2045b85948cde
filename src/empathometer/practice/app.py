"""The addresses of the page."""

import re
import secrets
from collections.abc import Sequence
from datetime import timedelta
from importlib.resources import files
from threading import Thread
from typing import Any

import jinja2
from flask import Flask, abort, g, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, SecurityError
from werkzeug.wrappers import Response

from empathometer.assessor import CODING_ACCURACY, counsellors
from empathometer.dialogue import script
from empathometer.dialogue.cases import APPRAISALS, EMOTIONS, Case
from empathometer.dialogue.seeker import TURNS, Chat
from empathometer.dialogue.trust import DISCLOSES
from empathometer.errors import Error
from empathometer.practice import debrief, guards, progress
from empathometer.practice.cast import Cast
from empathometer.practice.folder import Conversation, Folder, Guess
from empathometer.practice.safety import Helpline, in_danger
from empathometer.practice.session import LONGEST, OutOfStep, Session
from empathometer.practice.sessions import Sessions

VISITOR = "empathometer_visitor"  # A cookie.
REMEMBERED = timedelta(days=400)  # The longest that browsers allow.
LONGEST_NAME = 100
GUESS_FIELDS = ("first", "last", "thought", *APPRAISALS)
ASKED_BY_SCRIPT = ("view", "send", "cancel", "keep_draft", "keep_guess_draft")


class Practice(Flask):
    def __init__(self, cases: Sequence[Case], cast: Cast, helplines: Sequence[Helpline], folder: Folder) -> None:
        super().__init__(__package__)
        self.cases, self.cast, self.sessions = cases, cast, Sessions(cast, folder)
        self.config.update(TRUSTED_HOSTS=guards.HOSTS, MAX_CONTENT_LENGTH=guards.LARGEST_REQUEST)
        self.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
        self.jinja_env.globals.update(privacy=cast.privacy, remote=cast.remote, folder=folder.path)
        self.jinja_env.globals.update(helplines=helplines, longest=LONGEST, most_turns=TURNS)
        self.before_request(guards.refuse_other_origins)
        self.before_request(self._recognise_visitor)
        self.after_request(guards.with_headers)
        self.after_request(_with_cookie)
        self.register_error_handler(HTTPException, _problem)

        self.get("/", endpoint="cases")(self.choose)
        self.get("/help")(self.real_help)
        self.route("/delete", methods=["GET", "POST"])(self.forget_all)
        self.post("/chats")(self.begin)
        self.get("/chats/<id>")(self.talk)
        self.get("/chats/<id>/view")(self.view)
        self.post("/chats/<id>/turns")(self.send)
        self.post("/chats/<id>/cancel")(self.cancel)
        self.post("/chats/<id>/draft")(self.keep_draft)
        self.post("/chats/<id>/guess/draft")(self.keep_guess_draft)
        self.route("/chats/<id>/guess", methods=["GET", "POST"])(self.guess)
        self.get("/chats/<id>/debrief")(self.debrief)
        self.post("/chats/<id>/retry")(self.retry)
        self.route("/chats/<id>/download", methods=["GET", "POST"])(self.download)
        self.route("/chats/<id>/delete", methods=["GET", "POST"])(self.forget)

    def choose(self) -> ResponseReturnValue:
        own = [each for each in self._own() if each.chat.steps or each.draft or each.unanswered]
        everyday = [number for number, case in enumerate(self.cases) if not case.risk]  # Chance picks among these.
        shown = {"cases": self.cases, "everyday": everyday, "conversations": own, "progress": progress.of(own)}
        return render_template("cases.html", **shown)

    def real_help(self) -> ResponseReturnValue:
        return render_template("help.html")

    def begin(self) -> ResponseReturnValue:
        number = request.form.get("case", -1, type=int)
        if number not in range(len(self.cases)):
            abort(400, "There is no such case.")
        return self._start(Conversation(Chat(self.cases[number]), g.visitor))

    def retry(self, id: str) -> ResponseReturnValue:
        """A new conversation from just before a turn. The old one and its debrief stay as they are."""
        saved, turn = self._session(id).conversation, request.form.get("turn", 0, type=int)
        if saved.guess is None or turn not in range(1, len(saved.chat.steps) + 1):
            abort(400, "There is no such turn in a finished conversation.")
        chat = saved.chat.after(turn - 1)
        return self._start(Conversation(chat, g.visitor, retry=True, seeker=saved.seeker, judge=saved.judge))

    def talk(self, id: str) -> ResponseReturnValue:
        session = self._session(id)
        if session.conversation.guess:
            return _to("debrief", session)
        Thread(target=script.prepare, args=(session.conversation.chat.case.lines,)).start()
        return render_template("talk.html", **_about(session), draft=session.conversation.draft)

    def view(self, id: str) -> ResponseReturnValue:
        return {"view": self._session(id).view(request.args.get("after", type=int))}

    def send(self, id: str) -> ResponseReturnValue:
        match body := request.get_json():
            case {"text": str(text), "turns": int(turns)} if turns >= 0:
                text = _whole_characters(text).strip()
            case _:
                abort(400, "A message needs its `text`, and the number of `turns` before it.")
        if body.get("role_play") is not True and in_danger(text):
            if session := self.sessions.by_id.get(id):
                session.keep_draft("")  # Its first words may have been saved as they were typed.
            return {"paused": True}
        session = self._session(id)
        try:
            session.send(text, turns)
        except Error as refusal:
            abort(409 if isinstance(refusal, OutOfStep) else 422, str(refusal))
        return {"view": session.view()}

    def cancel(self, id: str) -> ResponseReturnValue:
        self._session(id).cancel()
        return self.view(id)

    def keep_draft(self, id: str) -> ResponseReturnValue:
        text = _whole_characters(request.form.get("text", ""))
        self._session(id).keep_draft("" if in_danger(text) else text)
        return {}

    def keep_guess_draft(self, id: str) -> ResponseReturnValue:
        fields = {name: request.form[name] for name in GUESS_FIELDS if name in request.form}
        if in_danger(fields.get("thought", "")):
            del fields["thought"]
        self._session(id).keep_guess_draft(fields)
        return {}

    def guess(self, id: str) -> ResponseReturnValue:
        session, form = self._session(id), request.form
        if session.conversation.guess or not session.turns:
            return _to("talk", session)
        thought, problem = form.get("thought", "").replace("\r\n", "\n").strip(), None
        paused = "role_play" not in form and in_danger(thought)
        if paused:
            self.keep_guess_draft(id)
        elif request.method == "POST":
            ratings = {name: int(form[name]) for name in APPRAISALS if form.get(name) in tuple("12345")}
            guess = Guess(form.get("first", ""), form.get("last", ""), thought, ratings)
            try:
                if not {guess.first, guess.last} <= EMOTIONS.keys():
                    raise Error("Choose a feeling for the start and one for the end.")
                session.finish(guess, form.get("turns", -1, type=int))
                return _to("debrief", session)
            except Error as refusal:
                problem = str(refusal)
        case = session.conversation.chat.case
        page = render_template(
            "guess.html",
            **_about(session),
            emotions=EMOTIONS,
            appraisals=debrief.statements(case) if case.surface.appraisals and case.deep.appraisals else {},
            given=form or session.conversation.guess_draft,
            problem=problem,
            paused=paused,
        )
        return page, 422 if problem else 200

    def debrief(self, id: str) -> ResponseReturnValue:
        return self._debriefed(self._session(id), "debrief.html")

    def download(self, id: str) -> ResponseReturnValue:
        session = self._session(id)
        if "student" in request.form:
            session.keep_student(" ".join(request.form["student"].split())[:LONGEST_NAME])
        saved, response = session.conversation, self._debriefed(session, "download.html")
        if saved.guess:
            title = "-".join(re.findall("[a-z0-9]+", saved.chat.case.title.lower()))[:40]
            name = f"practice-{title}-{saved.began:%Y%m%d-%H%M%S}.html"
            response.headers.set("Content-Disposition", "attachment", filename=name)
        return response

    def forget(self, id: str) -> ResponseReturnValue:
        session = self._session(id)
        return self._delete_once_confirmed([session], f"your conversation with {session.conversation.chat.case.name}")

    def forget_all(self) -> ResponseReturnValue:
        return self._delete_once_confirmed(self.sessions.of(g.visitor), "all your conversations")

    def _delete_once_confirmed(self, sessions: Sequence[Session], what: str) -> ResponseReturnValue:
        if request.method == "GET":
            return render_template("delete.html", what=what)
        try:
            for session in sessions:
                self.sessions.delete(session)
        except OSError as error:
            abort(500, f"Cannot delete {error.filename}: {error.strerror}.")
        return redirect(url_for("cases"), 303)

    def _recognise_visitor(self) -> None:
        g.visitor = request.cookies.get(VISITOR) or secrets.token_urlsafe(16)
        if guards.is_navigation():
            self.sessions.welcome(g.visitor)

    def _own(self) -> list[Conversation]:
        return [session.conversation for session in self.sessions.of(g.visitor)]

    def _start(self, conversation: Conversation) -> Response:
        conversation.student = next((each.student for each in reversed(self._own()) if each.student), "")
        return _to("talk", self.sessions.add(conversation))

    def _session(self, id: str) -> Session:
        gone = "This conversation is gone: it was deleted, or it is kept in another folder."
        return self.sessions.by_id.get(id) or abort(404, gone)

    def _debriefed(self, session: Session, template: str) -> Response:
        saved = session.conversation
        if saved.guess is None:
            return _to("talk", session)
        page = render_template(
            template,
            **_about(session),
            conversation=saved,
            debrief=debrief.Debrief(saved.chat, saved.guess),
            transcript=debrief.transcript(saved),
            progress=progress.of(self._own()),
            number=next((n for n, case in enumerate(self.cases) if case.opening == saved.chat.case.opening), None),
            counsellors=counsellors,
            accuracy=CODING_ACCURACY,
            discloses=DISCLOSES,
            stylesheet=files(__package__).joinpath("static/practice.css").read_text("utf-8"),
        )
        return make_response(page)


def _about(session: Session) -> dict[str, Any]:
    """What any screen may show."""
    saved, case = session.conversation, session.conversation.chat.case
    shown = {"title": case.title, "name": case.name, "situation": case.situation, "risk": case.risk}
    return {"id": saved.id, "began": saved.began, "retry": saved.retry, "view": session.view(), **shown}


def _to(screen: str, session: Session) -> Response:
    return redirect(url_for(screen, id=session.conversation.id), 303)


def _whole_characters(text: str) -> str:
    """JSON can hold half a character, and a form ends its lines as Windows does."""
    return text.encode(errors="replace").decode().replace("\r\n", "\n")


def _with_cookie(response: Response) -> Response:
    if "visitor" in g and (guards.is_navigation() or request.endpoint == "begin"):
        response.set_cookie(VISITOR, g.visitor, max_age=REMEMBERED, httponly=True, samesite="Lax")
    return response


def _problem(problem: HTTPException) -> ResponseReturnValue:
    if isinstance(problem, SecurityError):
        return "This page answers only itself, at the address in your terminal.", 403, {"Content-Type": "text/plain"}
    if request.endpoint in ASKED_BY_SCRIPT:
        return {"problem": problem.description}, problem.code or 500
    return render_template("problem.html", problem=problem), problem.code or 500
