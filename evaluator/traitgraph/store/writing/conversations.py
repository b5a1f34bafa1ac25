"""Keeps each `Conversation` node, with its turns and tools, in line with its messages.

They follow from the messages and their contexts. Whatever changes those marks the messages as unsettled in the same
transaction, and `settle_conversations` then builds their conversations anew. So a kill at any point loses nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from traitgraph.context import ContextTurn, backwards
from traitgraph.message import Message
from traitgraph.progress import OnProgress, silent
from traitgraph.store.context import add_turns, remove_unneeded
from traitgraph.store.locations import BranchEnd, read_branch_ends
from traitgraph.store.selecting import PAGE, in_pages
from traitgraph.transcript import calls_by_result, has_failed, tool_call_in, transcript_of
from traitgraph_graph.store import Row, Store, Transaction

_TASK = "Linking conversations"
_TURNS_AT_ONCE = 5_000


def is_in_conversation(message: Message) -> bool:
    """Say whether a message needs a `Conversation` node: it names one, or tools were called before it."""
    turns = backwards(message.context.before if message.context else None)
    return message.conversation is not None or any(turn.kind == "tool_call" for turn in turns)


def unsettle(transaction: Transaction, ids: Iterable[str], also_mark: Iterable[str] = ()) -> None:
    """Have these messages' conversations built anew, and make one for each in `also_mark` that has none."""
    remove_unneeded(transaction, _take_apart(transaction, ids, also_mark))


def link_locations(store: Store, ids: Sequence[str]) -> None:
    """Link these last messages to the turns at which they went wrong, where that is known and not linked yet."""
    unlinked = [end.message.id for end in read_branch_ends(store, ids) if not all(e.is_linked for e in end.locations)]
    if unlinked:
        store.transact(lambda transaction: unsettle(transaction, unlinked, also_mark=unlinked))
        settle_conversations(store)


def _take_apart(transaction: Transaction, ids: Iterable[str], also_mark: Iterable[str] = ()) -> list[str]:
    rows = transaction.write("conversations/take_apart", ids=list(ids), also_mark=list(also_mark))
    return [row["id"] for row in rows]


def what_is_unsettled(store: Store) -> Row:
    """Return how many messages are `marked`, whether there are `any`, and whether the store `is_upgrading`."""
    return store.read("conversations/any_unsettled")[0]


def settle_conversations(store: Store, on_progress: OnProgress = silent, *, after_deleting: bool = False) -> None:
    """Build the conversation of every unsettled message."""
    total, done, needs_tidying = what_is_unsettled(store)["marked"], 0, after_deleting
    while total and (unsettled := store.read("conversations/unsettled", limit=4 * PAGE)):
        for page in _pages(unsettled):
            on_progress(_TASK, min(done, total), total)
            store.transact(partial(_build, page))
            done += sum(len(each["ids"]) for each in page)
            needs_tidying = True
    if done:
        on_progress(_TASK, total, total)
    if needs_tidying:
        store.write("conversations/tidy")


def _pages(conversations: Sequence[Row]) -> Iterator[list[Row]]:
    """Group conversations by their size, each once: one with two first messages is found from both."""
    page: list[Row] = []
    size = 0
    for conversation in {min(each["ids"]): each for each in reversed(conversations)}.values():
        page.append({"first": conversation["first"], "ids": sorted(conversation["ids"])})
        size += conversation["turns"] + len(conversation["ids"])
        if size > _TURNS_AT_ONCE:
            yield page
            page, size = [], 0
    if page:
        yield page


def _build(conversations: Sequence[Row], transaction: Transaction) -> None:
    released = _take_apart(transaction, (id for each in conversations for id in each["ids"]))
    begun = transaction.write("conversations/begin", conversations=conversations)
    keys, links = {end: row["key"] for row in begun for end in row["ends"]}, _Links()
    for ids in in_pages(keys):
        for end in read_branch_ends(transaction, ids):
            links.add(keys[end.message.id], end)
        links.write_turns(transaction)
    links.write_tools(transaction)
    remove_unneeded(transaction, released)


class _Links:
    """Works out the edges of some conversations from their branches. What branches share counts once."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, str]] = set()
        self._calls: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._failures: Counter[tuple[str, str]] = Counter()
        self._new_turns: list[ContextTurn] = []
        self._included: list[dict[str, object]] = []
        self._returned: set[tuple[str, str]] = set()
        self._locations: list[dict[str, object]] = []

    def add(self, key: str, end: BranchEnd) -> None:
        """Add one branch of the conversation with this key."""
        turns, own = transcript_of(end.message)
        pairs = calls_by_result(turns)
        # The turns after a reply are a chain of their own, so their ids do not tell one branch from another.
        new = [at for at, turn in enumerate(turns) if at >= own.stop or (key, turn.id) not in self._seen]
        self._seen.update((key, turn.id) for turn in turns[: own.stop])
        self._new_turns += turns[max(0, own.start - 1) : own.stop]
        self._included.append({"key": key, "turns": [turns[at].id for at in new], "positions": [at + 1 for at in new]})
        tools = {at: tool_call_in(turn).tool for at, turn in enumerate(turns) if turn.kind == "tool_call"}
        failed = {pairs[at] for at in new if at in pairs and has_failed(turns[at])}
        self._returned.update((turns[pairs[at]].id, turns[at].id) for at in new if at in pairs)
        for tool in filter(None, map(tools.get, new)):
            self._calls[tool][key] += 1
        self._failures.update((tool, key) for tool in filter(None, map(tools.get, failed)))
        for each in end.locations:
            at = each.position - 1
            nearest = at if turns[at].is_tool else at - 1
            properties = {name: getattr(each, name) for name in ("trait", "position", "quote", "judgment")}
            properties["tool"] = tools.get(pairs.get(nearest, nearest))
            self._locations.append({"id": end.message.id, "turn": turns[at].id, "properties": properties})

    def write_turns(self, transaction: Transaction) -> None:
        """Write the edges to the turns of the branches that were added since the last call."""
        add_turns(transaction, {turn.id: turn for turn in self._new_turns}.values())
        transaction.write(
            "conversations/include",
            conversations=self._included,
            returned=sorted(self._returned),
            locations=self._locations,
        )
        self._new_turns, self._included, self._returned, self._locations = [], [], set(), []

    def write_tools(self, transaction: Transaction) -> None:
        """Write how often each conversation called each tool."""
        tools = [
            {"name": tool, "uses": [[key, calls, self._failures[tool, key]] for key, calls in uses.items()]}
            for tool, uses in sorted(self._calls.items())
        ]
        if tools:
            transaction.write("conversations/called", tools=tools)
