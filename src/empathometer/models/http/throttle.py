"""How many requests a service is sent at once: more while it keeps up, and half as many when it does not."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from empathometer.models.http.faults import Fault

START, CEILING = 8, 64
PROBE = 20  # Replies, at the least, between one rise and the next once a limit has been met.
SLOW = 60  # Seconds. A server that queues never says that it is full, so a reply this slow earns no rise.


class Throttle:
    """TCP's rule (Jacobson 1988): double until the first sign of overload, then halve on each and creep back up.

    A `ceiling` that the user gives is also where it starts. All but `limit` must be used from one event loop.
    """

    def __init__(self, ceiling: int | None) -> None:
        self._ceiling, self._window = ceiling or CEILING, float(ceiling or START)
        self._flying = self._cuts = 0
        self._waiting: deque[asyncio.Event] = deque()

    def limit(self) -> int:
        return int(self._window)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """One try of one request. Retries wait here too, or a cut would not slow them."""
        while self._flying >= self.limit():
            self._waiting.append(freed := asyncio.Event())
            await freed.wait()
        self._flying += 1
        cuts, started = self._cuts, time.monotonic()
        try:
            yield
        except Fault as fault:
            if fault.overloaded and cuts == self._cuts:  # Requests sent before the last cut say nothing new.
                self._window, self._cuts = max(1, self._window / 2), cuts + 1
            raise
        else:
            if time.monotonic() - started < SLOW and 2 * self._flying >= self.limit():  # An idle window is untested.
                rise = 1 / max(self._window, PROBE) if self._cuts else 1
                self._window = min(self._window + rise, self._ceiling)
        finally:
            self._flying -= 1
            while self._waiting:
                self._waiting.popleft().set()
