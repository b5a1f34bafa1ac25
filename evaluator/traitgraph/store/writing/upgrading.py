"""Finishes what a migration could only mark in Cypher, or a command that was cut short has left."""

import logging

from traitgraph.context import ContextTurn
from traitgraph.progress import OnProgress
from traitgraph.store.catalog import read_catalog
from traitgraph.store.context import tool_properties
from traitgraph.store.leases import live_leases
from traitgraph.store.selecting import PAGE
from traitgraph.store.writing.conversations import settle_conversations, what_is_unsettled
from traitgraph.store.writing.refresh import refresh
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")

_TASK = "Reading tool calls"


def finish_what_is_left(store: Store, on_progress: OnProgress) -> None:
    """Bring the store's conversations, tools and derived values up to date. It is safe to kill, and to repeat."""
    state = what_is_unsettled(store)
    if state["is_upgrading"]:
        log.info("Adding conversations and tools to a store from an earlier version. This is done once.")
        _describe_tool_turns(store, on_progress)
        refresh(store, read_catalog(store), None, on_progress)
        store.write("conversations/upgraded")
    # An ingest that is at work builds its own, once all of their messages are in.
    if state["is_upgrading"] or (state["any"] and not live_leases(store)):
        settle_conversations(store, on_progress)


def _describe_tool_turns(store: Store, on_progress: OnProgress) -> None:
    after, done = "", 0
    while page := store.read("conversations/undescribed", after=after, limit=4 * PAGE):
        rows = [{"id": row["id"], "properties": tool_properties(ContextTurn(row["kind"], row["text"]))} for row in page]
        store.write("conversations/describe", rows=rows)
        after, done = page[-1]["id"], done + len(page)
        on_progress(_TASK, done, None)
    if done:
        on_progress(_TASK, done, done)
