"""All the conversations behind the page, and which browser is shown which."""

from empathometer.practice.cast import Cast
from empathometer.practice.folder import Conversation, Folder
from empathometer.practice.session import STOPPED, Session


class Sessions:
    """Anyone who logs in to this computer can reach the page, so a browser's list holds only what it began.

    The first browser to come is taken for that of the folder's owner. It is also shown all that was saved earlier, so
    that a lost cookie loses nothing.
    """

    def __init__(self, cast: Cast, folder: Folder) -> None:
        self._cast, self.folder = cast, folder
        self.by_id = {saved.id: Session(saved, cast, folder) for saved in folder.load()}
        self._earlier = set(self.by_id)
        self._owner: str | None = None

    def welcome(self, visitor: str) -> None:
        self._owner = self._owner or visitor

    def of(self, visitor: str) -> list[Session]:
        """The oldest first."""
        return [
            session
            for id, session in list(self.by_id.items())
            if session.conversation.visitor == visitor or (visitor == self._owner and id in self._earlier)
        ]

    def add(self, conversation: Conversation) -> Session:
        session = self.by_id[conversation.id] = Session(conversation, self._cast, self.folder)
        session.keep_draft(conversation.draft)
        return session

    def delete(self, session: Session) -> None:
        session.delete()
        self.by_id.pop(session.conversation.id, None)

    def stop(self) -> None:
        for session in list(self.by_id.values()):
            session.cancel(STOPPED)
