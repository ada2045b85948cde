"""One trainee's conversation, held in memory. A reply is written apart from any request, so a reload loses nothing."""

import logging
import re
import secrets
from collections.abc import Mapping
from copy import deepcopy
from datetime import datetime
from threading import Condition, Thread
from typing import Any, NamedTuple

from empathometer.assessor import sentences
from empathometer.dialogue.cases import Case
from empathometer.dialogue.seeker import HELPER, TURNS, Chat, Turn
from empathometer.dialogue.seeker import LONGEST as SPOKEN
from empathometer.errors import Error, InputError
from empathometer.practice.cast import Cast
from empathometer.questions import Question
from empathometer.questions.parsing.text import without_thinking
from empathometer.report.terminal import safe

LONGEST = 2000  # Characters in a message.
PATIENCE = 20  # Seconds for which a request waits for news.
STOPS = tuple(".!?…")
log = logging.getLogger(__name__)


class Guess(NamedTuple):
    """What the trainee took the seeker to feel at the start, and to feel and think at the end."""

    first: str
    last: str
    thought: str
    appraisals: Mapping[str, int]


class OutOfStep(Error):
    """The page that asks is behind the conversation, or ahead of it."""


class Session:
    """`chat` holds whole exchanges only: a turn is played on a copy, which replaces it once the seeker has replied."""

    def __init__(self, case: Case, cast: Cast, visitor: str) -> None:
        self.id, self.began, self.visitor = secrets.token_urlsafe(16), datetime.now(), visitor
        self.chat = Chat(case, judged=cast.judge is not None)
        self.guess: Guess | None = None
        self._cast, self._changed, self._version = cast, Condition(), 0
        self._pending: str | None = None  # The message that is being replied to,
        self._written = ""  # and the reply so far.
        self._failure: dict[str, str] | None = None
        self._abandoned = False

    @property
    def turns(self) -> int:
        return len(self.chat.steps)

    def view(self, after: int | None = None) -> dict[str, Any]:
        """All that the browser may know before the debrief. With `after`, it waits for a later version than that."""
        with self._changed:
            if after is not None:
                self._changed.wait_for(lambda: self._version > after or self._pending is None, PATIENCE)
            pending = [Turn(HELPER, self._pending)] if self._pending else []
            return {
                "version": self._version,
                "messages": [message(turn) for turn in self.chat.turns + pending],
                "writing": self._written if pending else None,
                "failure": self._failure,
                "turns": self.turns,
                "most_turns": TURNS,
                "over": self.chat.over or self.guess is not None,
            }

    def send(self, text: str, turns: int) -> None:
        """Start on a reply to `text`, which was typed after so many `turns`. Sending it again changes nothing."""
        check_length(text)
        if not text:
            raise InputError("Write a message first.")
        with self._changed:
            if [*(step.text for step in self.chat.steps), self._pending][turns : turns + 1] == [text]:
                return
            self._check_step(turns)
            if self.chat.over or self.guess:
                raise OutOfStep("This conversation is over.")
            self._pending, self._written, self._failure = text, "", None
            self._announce()
        Thread(target=self._reply, args=(text,), daemon=True).start()

    def finish(self, guess: Guess, turns: int) -> None:
        """End the conversation. Only the first guess counts, as the debrief gives the answers."""
        check_length(guess.thought)
        with self._changed:
            if self.guess is None:
                self._check_step(turns)
                self.guess = guess
                self._announce()

    def abandon(self) -> None:
        """Have any reply stop at its next word."""
        with self._changed:
            self._abandoned = True
            self._announce()

    def _check_step(self, turns: int) -> None:
        if self._pending:
            raise OutOfStep(f"{self.chat.case.name} is still replying. Send this when you have read the reply.")
        if turns != self.turns:
            raise OutOfStep("This conversation has gone on in another tab. Read the new turns, then send this again.")

    def _announce(self) -> None:
        self._version += 1
        self._changed.notify_all()

    def _reply(self, text: str) -> None:
        chat, failure = deepcopy(self.chat), None
        try:
            with self._cast.lock:
                chat.hear(text, self._cast.values(chat.tagging(text)))
                question = chat.seeking()
                chat.say(self._spoken(chat, question) if question else None)
        except Exception as error:  # Whatever it was, the trainee must get their message back.
            log.error("No reply: %s", safe(str(error)), exc_info=not isinstance(error, Error))
            # A service may quote the prompt in its error, and the prompt holds the hidden state.
            fit = isinstance(error, Error) and chat.case.name not in str(error) and not chat.state.named_in(str(error))
            chat, failure = (
                self.chat,
                {"unsent": text, "cause": f"No reply came. {error if fit else 'The terminal says why.'}"},
            )
        with self._changed:
            self.chat, self._pending, self._failure = chat, None, failure
            self._announce()

    def _spoken(self, chat: Chat, question: Question) -> str | None:
        words = ""
        for piece in self._cast.speak(question):
            words += piece
            with self._changed:
                self._written = _fit_to_show(chat, words)
                self._announce()
            # A small model may ramble on for half a minute, past all that the chat would keep.
            if self._abandoned or len(sentences(without_thinking(words))) > SPOKEN:
                break
        # A stream does not tell why it ended, so an unfinished sentence is taken for one that was cut off.
        spoken: str | None = question.answer.read(words, cut_off=not words.rstrip().endswith(STOPS)).value
        return spoken


def _fit_to_show(chat: Chat, words: str) -> str:
    """A reply in progress, without what the chat would take out of it, or what may yet become the hidden state."""
    whole_words = re.sub(r"\b\w+\Z", "", words)
    trial = deepcopy(chat)
    kept = sentences(trial.say(without_thinking(whole_words)))
    if trial.stand_ins > chat.stand_ins:
        return ""
    if _vocabulary(kept[-1]) <= _vocabulary(chat.state.thought):
        kept.pop()
    return " ".join(kept)


def _vocabulary(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def message(turn: Turn) -> dict[str, str]:
    return {"role": "helper" if turn.speaker == HELPER else "client", "content": turn.text}


def check_length(text: str) -> None:
    if len(text) > LONGEST:
        raise InputError(f"That is too long: {len(text):,} characters, and the limit is {LONGEST:,}. Shorten it.")
