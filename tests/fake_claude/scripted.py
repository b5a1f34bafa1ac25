"""What the fakes of both APIs share: a server of their own, and what a test sets and reads."""

from collections import deque
from collections.abc import Callable
from typing import Self

from tests.fake_claude.replies import Reply
from tests.fake_claude.responses import Response
from tests.fake_claude.seen import Seen
from tests.fake_claude.server import Call, Server


class ScriptedApi:
    base_path = ""

    def __init__(self) -> None:
        self.reset()

    def __enter__(self) -> Self:
        self._server = Server(self._respond)
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}{self.base_path}"
        return self

    def __exit__(self, *error: object) -> None:
        self._server.stop()

    def reset(self) -> None:
        """Forget all that was seen and all that was set."""
        self.requests: list[Seen] = []
        """A batch's requests are added when it is created, and answered when it ends."""
        self.rejected: list[str] = []
        self.script: Callable[[Seen], Reply | None] | None = None
        self.score_with: Callable[[Seen, str], object] | None = None
        self.latency = 0.0
        self._queue: deque[Reply | None] = deque()
        self._salt = 0

    @property
    def billed_usd(self) -> float:
        return sum(seen.cost_usd for seen in self.requests)

    def answers_differently(self) -> None:
        self._salt += 1

    def queue(self, *replies: Reply | None) -> None:
        """Each is used once, in order, before `script` is asked. `None` is the default answer."""
        self._queue.extend(replies)

    def _respond(self, call: Call) -> Response | None:
        raise NotImplementedError
