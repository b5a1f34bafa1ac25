"""What a run finds out about one model on one server: the dialect that it takes, and how long it thinks."""

import logging
from dataclasses import replace

from traitgraph.judges.llm.judge import PLAIN_JSON_WARNING
from traitgraph.judges.llm.memory import ServerMemory
from traitgraph.judges.openai import output_limit
from traitgraph.judges.openai.dialect import LIMIT_NAMES, ServerDialect, likely_thinks
from traitgraph.judges.openai.replies import Completion

log = logging.getLogger("traitgraph")


class ModelHabits:
    """Starts from what earlier runs learned, else from a guess. A lesson is kept only once an answer bears it out."""

    def __init__(self, seller: str | None, model: str, memory: ServerMemory) -> None:
        self._model, self._memory = model, memory
        self.dialect = memory.recall(model, "dialect", ServerDialect) or ServerDialect.guess(seller, model)
        # The folder may have come with a stranger's repository, and must not switch off a limit or `store: false`.
        if not self.dialect.fields & LIMIT_NAMES or (seller == "openai" and "store" not in self.dialect.fields):
            self.dialect = ServerDialect.guess(seller, model)
        self._likely_thinks = likely_thinks(seller, model)
        self._thinking = self._thinking_kept = max(0, memory.recall(model, "thinking", int) or 0)

    def thinking_tokens(self, effort: str | None) -> int:
        """Return the room that the model's thinking gets in the limit on output."""
        return max(self._thinking, output_limit.tokens_for_thinking(effort) if effort or self._likely_thinks else 0)

    def learn_dialect(self, taken: ServerDialect) -> None:
        """Use from now on a dialect that the server took after rejecting another."""
        if taken.format in ("json", "text") and taken.format != self.dialect.format:
            log.warning(PLAIN_JSON_WARNING, self._model)
        self.dialect = taken
        self._memory.remember(self._model, "dialect", taken)

    def learn_from(self, completion: Completion, limit: int, effort: str | None, *, is_todays_limit: bool) -> None:
        """Give a model room if it thinks, and more if that ran out, unless another call has just raised the limit."""
        if completion.overran(limit):
            self.dialect = replace(self.dialect, fields=self.dialect.fields | LIMIT_NAMES)
            self._memory.remember(self._model, "dialect", self.dialect)
        if not completion.shows_thinking:
            return
        room, ran_out = self.thinking_tokens(effort), completion.reached(limit)
        if is_todays_limit and (ran_out or not room):
            self._thinking = output_limit.more_for_thinking(room)
        # A model that loops uses up any room, so more than the first is kept only when it has led to an answer.
        if self._thinking != self._thinking_kept and not (ran_out and room):
            self._thinking_kept = self._thinking
            self._memory.remember(self._model, "thinking", self._thinking)
