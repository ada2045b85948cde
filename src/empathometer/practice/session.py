"""A conversation in progress. A reply is written apart from any request, so a reload loses nothing."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from threading import Condition, Thread
from typing import Any

from empathometer.dialogue import persona
from empathometer.dialogue.seeker import HELPER, TURNS, Chat, Turn
from empathometer.errors import Error, InputError
from empathometer.practice.cast import Cast
from empathometer.practice.folder import Conversation, Folder, Guess
from empathometer.questions import Question
from empathometer.questions.parsing.text import without_thinking
from empathometer.report.terminal import safe

LONGEST = 2000  # Characters in a message.
WAIT = 1  # Seconds for which a request waits for news. It is short, as a browser makes only six requests at once.
STOPPED = "No reply came, as empathometer was stopped."
log = logging.getLogger(__name__)


class OutOfStep(Error):
    """The page that asks is behind the conversation, or ahead of it."""


@dataclass(eq=False)
class _Reply:
    """A reply in progress, and its words so far."""

    written: str = ""


class Session:
    """Its chat holds whole exchanges only: a turn is played on a copy, which replaces it after the reply."""

    def __init__(self, conversation: Conversation, cast: Cast, folder: Folder) -> None:
        self.conversation, self._cast, self._folder = conversation, cast, folder
        self._changed = Condition()
        self._version = time.time_ns() // 1000  # So that an open page sees it rise across a restart.
        self._reply: _Reply | None = None
        self._why_unanswered = STOPPED
        self._why_unsaved: str | None = None
        self._deleted = False

    @property
    def turns(self) -> int:
        return len(self.conversation.chat.steps)

    def view(self, after: int | None = None) -> dict[str, Any]:
        """All that the browser may know before the debrief. With `after`, it waits for a later version than that."""
        with self._changed:
            if after is not None:
                self._changed.wait_for(lambda: self._version > after or self._reply is None, WAIT)
            saved, reply = self.conversation, self._reply
            turns = [*saved.chat.turns, Turn(HELPER, saved.unanswered)] if reply else saved.chat.turns
            failed = saved.unanswered and not reply
            return {
                "version": self._version,
                "messages": [message(turn) for turn in turns],
                "writing": reply.written if reply else None,
                "failure": {"unsent": saved.unanswered, "cause": self._why_unanswered} if failed else None,
                "unsaved": self._why_unsaved,
                "turns": self.turns,
                "most_turns": TURNS,
                "over": saved.chat.over or saved.guess is not None,
            }

    def send(self, text: str, turns: int) -> None:
        """Start on a reply to `text`, which was typed after so many `turns`. Sending it again changes nothing."""
        check_length(text)
        if not text:
            raise InputError("Write a message first.")
        with self._changed:
            sent = [step.text for step in self.conversation.chat.steps]
            if [*sent, self._reply and self.conversation.unanswered][turns : turns + 1] == [text]:
                return
            self._check_step(turns)
            if self.conversation.chat.over or self.conversation.guess:
                raise OutOfStep("This conversation is over.")
            with self._changing() as saved:
                saved.unanswered, saved.draft = text, ""
                self._reply = reply = _Reply()
        Thread(target=self._answer, args=(text, reply), daemon=True).start()

    def cancel(self, why: str = "You cancelled the reply.") -> None:
        """Stop waiting for any reply. The turn is not spent."""
        with self._changed:
            if self._reply:
                with self._changing():
                    self._reply, self._why_unanswered = None, why

    def keep_draft(self, text: str) -> None:
        """A message that came back unanswered is in the box, so the draft now stands for it."""
        with self._changing() as saved:
            saved.draft = text
            if not self._reply:
                saved.unanswered = ""

    def keep_guess_draft(self, fields: Mapping[str, str]) -> None:
        with self._changing() as saved:
            saved.guess_draft = {} if saved.guess else fields

    def keep_student(self, name: str) -> None:
        with self._changing() as saved:
            saved.student = name

    def finish(self, guess: Guess, turns: int) -> None:
        """End the conversation. Only the first guess counts, as the debrief gives the answers."""
        check_length(guess.thought)
        with self._changed:
            if self.conversation.guess is None:
                self._check_step(turns)
                with self._changing() as saved:
                    saved.guess, saved.guess_draft = guess, {}

    def delete(self) -> None:
        with self._changed:
            self._folder.delete(self.conversation)
            self._deleted = True
            self.cancel()

    def _check_step(self, turns: int) -> None:
        if self._reply:
            name = self.conversation.chat.case.name
            raise OutOfStep(f"{name} is still replying. Send this when you have read the reply.")
        if turns != self.turns:
            raise OutOfStep("This conversation has gone on in another tab. Read the new turns, then send this again.")

    @contextmanager
    def _changing(self) -> Iterator[Conversation]:
        """Save what is changed within, and tell the pages that wait."""
        with self._changed:
            yield self.conversation
            try:
                if not self._deleted:
                    self._folder.save(self.conversation)
                self._why_unsaved = None
            except OSError as error:
                self._why_unsaved = f"This conversation cannot be saved in {self._folder.path}: {error.strerror}."
            self._announce()

    def _announce(self) -> None:
        self._version += 1
        self._changed.notify_all()

    def _answer(self, text: str, reply: _Reply) -> None:
        seeker, judge = self._cast.seeker, self._cast.judge
        chat = replace(self.conversation.chat.after(self.turns), worded=bool(seeker), judged=bool(judge))
        try:
            chat.hear(text, self._cast.values(chat.tagging(text)))
            question = chat.seeking()
            chat.say(self._spoken(chat, question, reply) if question else None)
        except Exception as error:  # Whatever it was, the trainee must get their message back.
            log.error("No reply: %s", safe(str(error)), exc_info=not isinstance(error, Error))
            # A service may quote the prompt in its error, and the prompt holds the hidden state.
            fit = isinstance(error, Error) and chat.case.name not in str(error) and not chat.state.named_in(str(error))
            with self._changed:
                if self._reply is reply:
                    self.cancel(f"No reply came. {error if fit else 'The terminal says why.'}")
            return
        with self._changed:
            if self._reply is reply:
                with self._changing() as saved:
                    saved.chat, saved.unanswered, self._reply = chat, "", None
                    saved.seeker = seeker.label if seeker else saved.seeker
                    saved.judge = judge.label if judge else saved.judge

    def _spoken(self, chat: Chat, question: Question, reply: _Reply) -> str | None:
        words = ""
        if self._reply is not reply:
            return None
        with closing(self._cast.speak(question)) as pieces:
            for piece in pieces:
                words += piece
                with self._changed:
                    if self._reply is not reply:
                        return None
                    reply.written = persona.spoken(chat.case, without_thinking(words))
                    self._announce()
        spoken: str | None = question.answer.read(words).value
        return spoken


def message(turn: Turn) -> dict[str, str]:
    return {"role": "helper" if turn.speaker == HELPER else "client", "content": turn.text}


def check_length(text: str) -> None:
    if len(text) > LONGEST:
        raise InputError(f"That is too long: {len(text):,} characters, and the limit is {LONGEST:,}. Shorten it.")
