"""The addresses of the page, and the guards round them."""

import re
import secrets
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import jinja2
from flask import Flask, abort, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, SecurityError
from werkzeug.wrappers import Response

from empathometer.assessor import CODING_ACCURACY, counsellors
from empathometer.dialogue.cases import APPRAISALS, EMOTIONS, Case
from empathometer.dialogue.seeker import DISCLOSES, TURNS
from empathometer.errors import Error
from empathometer.practice import debrief
from empathometer.practice.cast import Cast
from empathometer.practice.safety import Helpline, in_danger
from empathometer.practice.session import LONGEST, Guess, OutOfStep, Session

LARGEST_REQUEST = 200_000  # Bytes.
VISITOR = "empathometer_visitor"  # A cookie, so that others who log in to this computer are not shown one's list.
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",  # Or the browser would save conversations to its cache.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Practice(Flask):
    def __init__(self, cases: Sequence[Case], cast: Cast, helplines: Sequence[Helpline]) -> None:
        super().__init__(__package__)
        self.cases, self.cast, self.sessions = cases, cast, dict[str, Session]()
        self.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=LARGEST_REQUEST)
        self.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
        self.jinja_env.globals.update(
            privacy=cast.privacy, remote=cast.remote, helplines=helplines, longest=LONGEST, most_turns=TURNS
        )
        self.before_request(_refuse_other_origins)
        self.after_request(_with_headers)
        self.register_error_handler(HTTPException, _problem)

        self.get("/", endpoint="cases")(self.choose)
        self.get("/help")(self.real_help)
        self.post("/chats")(self.begin)
        self.get("/chats/<id>")(self.talk)
        self.get("/chats/<id>/view")(self.view)
        self.post("/chats/<id>/turns")(self.send)
        self.route("/chats/<id>/guess", methods=["GET", "POST"])(self.guess)
        self.get("/chats/<id>/debrief")(self.debrief)
        self.get("/chats/<id>/download")(self.download)
        self.post("/chats/<id>/delete")(self.forget)

    def choose(self) -> ResponseReturnValue:
        own = [session for session in list(self.sessions.values()) if session.visitor == request.cookies.get(VISITOR)]
        return render_template("cases.html", cases=self.cases, sessions=[each for each in own if each.turns])

    def real_help(self) -> ResponseReturnValue:
        return render_template("help.html")

    def begin(self) -> ResponseReturnValue:
        number = request.form.get("case", -1, type=int)
        if number not in range(len(self.cases)):
            abort(400, "There is no such case.")
        session = Session(self.cases[number], self.cast, request.cookies.get(VISITOR) or secrets.token_urlsafe(16))
        self.sessions[session.id] = session
        response = _to("talk", session)
        response.set_cookie(VISITOR, session.visitor, httponly=True, samesite="Lax")
        return response

    def talk(self, id: str) -> ResponseReturnValue:
        session = self._session(id)
        return _to("debrief", session) if session.guess else render_template("talk.html", **_about(session))

    def view(self, id: str) -> ResponseReturnValue:
        return {"view": self._session(id).view(request.args.get("after", type=int))}

    def send(self, id: str) -> ResponseReturnValue:
        match request.get_json():
            case {"text": str(text), "turns": int(turns)} if turns >= 0:
                text = text.encode(errors="replace").decode().strip()  # JSON can hold half a character.
            case _:
                abort(400, "A message needs its `text`, and the number of `turns` before it.")
        if in_danger(text):
            return {"paused": True}
        session = self._session(id)
        try:
            session.send(text, turns)
        except Error as refusal:
            abort(409 if isinstance(refusal, OutOfStep) else 422, str(refusal))
        return {"view": session.view()}

    def guess(self, id: str) -> ResponseReturnValue:
        session, form = self._session(id), request.form
        if session.guess or not session.turns:
            return _to("talk", session)
        thought, problem = form.get("thought", "").replace("\r\n", "\n").strip(), None
        paused = in_danger(thought)
        if request.method == "POST" and not paused:
            ratings = {name: int(form[name]) for name in APPRAISALS if form.get(name) in tuple("12345")}
            guess = Guess(form.get("first", ""), form.get("last", ""), thought, ratings)
            try:
                if not {guess.first, guess.last} <= EMOTIONS.keys():
                    raise Error("Choose a feeling for the start and one for the end.")
                session.finish(guess, form.get("turns", -1, type=int))
                return _to("debrief", session)
            except Error as refusal:
                problem = str(refusal)
        case = session.chat.case
        page = render_template(
            "guess.html",
            **_about(session),
            emotions=EMOTIONS,
            appraisals=debrief.statements(case) if case.surface.appraisals and case.deep.appraisals else {},
            given=form,
            problem=problem,
            paused=paused,
        )
        return page, 422 if problem else 200

    def debrief(self, id: str) -> ResponseReturnValue:
        return self._debriefed(self._session(id), "debrief.html")

    def download(self, id: str) -> ResponseReturnValue:
        session = self._session(id)
        response = self._debriefed(session, "download.html")
        if session.guess:
            title = "-".join(re.findall("[a-z0-9]+", session.chat.case.title.lower()))[:40]
            name = f"practice-{title}-{session.began:%Y%m%d-%H%M%S}.html"
            response.headers.set("Content-Disposition", "attachment", filename=name)
        return response

    def forget(self, id: str) -> ResponseReturnValue:
        if session := self.sessions.pop(id, None):
            session.abandon()
        return redirect(url_for("cases"), 303)

    def _session(self, id: str) -> Session:
        gone = "This conversation is gone: it was deleted, or empathometer was stopped since it began."
        return self.sessions.get(id) or abort(404, gone)

    def _debriefed(self, session: Session, template: str) -> Response:
        if session.guess is None:
            return _to("talk", session)
        page = render_template(
            template,
            **_about(session),
            debrief=debrief.Debrief(session.chat, session.guess),
            number=self.cases.index(session.chat.case),
            cast=self.cast,
            counsellors=counsellors,
            accuracy=CODING_ACCURACY,
            discloses=DISCLOSES,
            stylesheet=files(__package__).joinpath("static/practice.css").read_text("utf-8"),
        )
        return make_response(page)


def _about(session: Session) -> dict[str, Any]:
    """What any screen may show."""
    case = session.chat.case
    shown = {"title": case.title, "name": case.name, "situation": case.situation}
    return {"id": session.id, "began": session.began, "view": session.view(), **shown}


def _to(screen: str, session: Session) -> Response:
    return redirect(url_for(screen, id=session.id), 303)


def _refuse_other_origins() -> None:
    """Another site's page may link to the first screen, and can do nothing else."""
    if isinstance(request.routing_exception, SecurityError):
        raise request.routing_exception
    origin = request.host_url.rstrip("/")
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    linked = request.endpoint == "cases" and request.headers.get("Sec-Fetch-Dest") == "document"
    if request.headers.get("Origin", origin) != origin or (foreign and not linked):
        raise SecurityError


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _problem(problem: HTTPException) -> ResponseReturnValue:
    if isinstance(problem, SecurityError):
        return "This page answers only itself, at the address in your terminal.", 403, {"Content-Type": "text/plain"}
    if request.endpoint in ("view", "send"):
        return {"problem": problem.description}, problem.code or 500
    return render_template("problem.html", problem=problem), problem.code or 500
