"""How many requests a service is sent at once: more while it keeps up, and half as many when it does not."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from empathometer.models.http.faults import Fault

START, CEILING = 8, 64  # Requests in flight.
MIN_REPLIES_PER_RISE = 20  # It applies once the service has been overloaded.
SLOW_SECONDS = 60  # A server that queues never says that it is full, so a reply this slow raises no limit.


class Throttle:
    """TCP's rule (Jacobson 1988): double until the first sign of overload, then halve on each and creep back up.

    A `ceiling` that the user gives is also where it starts. All but `limit` must be used from one event loop.
    """

    def __init__(self, ceiling: int | None) -> None:
        self._ceiling, self._window = ceiling or CEILING, float(ceiling or START)
        self._in_flight = self._cuts = 0
        self._waiting: deque[asyncio.Event] = deque()

    def limit(self) -> int:
        return int(self._window)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Hold a slot for one attempt. Retries wait here too, or a cut would not slow them."""
        while self._in_flight >= self.limit():
            self._waiting.append(slot_freed := asyncio.Event())
            await slot_freed.wait()
        self._in_flight += 1
        cuts, started = self._cuts, time.monotonic()
        try:
            yield
        except Fault as fault:
            if fault.overloaded and cuts == self._cuts:  # Requests sent before the last cut say nothing new.
                self._window, self._cuts = max(1, self._window / 2), cuts + 1
            raise
        else:
            # A limit that is less than half used has not been tested.
            if time.monotonic() - started < SLOW_SECONDS and 2 * self._in_flight >= self.limit():
                rise = 1 / max(self._window, MIN_REPLIES_PER_RISE) if self._cuts else 1
                self._window = min(self._window + rise, self._ceiling)
        finally:
            self._in_flight -= 1
            while self._waiting:
                self._waiting.popleft().set()
