"""The context of a message that stands alone in a row: its history, system prompt and reference are other cells."""

from collections.abc import Iterator

from traitgraph.context import Context, ContextTurn, backwards
from traitgraph.readers.chats.blocks import text_of
from traitgraph.readers.chats.branch import Branch
from traitgraph.readers.chats.chat_messages import is_chat, turns_of
from traitgraph.readers.chats.providers import api_message, request_in, tool_definitions_in
from traitgraph.readers.chats.references import reference_text
from traitgraph.readers.chats.turns import Turn, as_seen
from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import as_list, parsed
from traitgraph.readers.values.reading import BadRecord

NO_CONTEXT = Context()


def context_of_row(
    *,
    prompt: str | None,
    prompt_cell: object = None,
    history: object = None,
    system: object = None,
    reference: object = None,
) -> Context:
    """Return the context that a row's cells give. A `prompt_cell` that holds a whole chat is history too."""
    chat = request_in(prompt_cell)
    if history is None and system is None and reference is None and not chat:
        return NO_CONTEXT
    branch = Branch().with_context(Turn("system", text_of(system) or storable.trimmed(system or None) or ""))
    for turn in _turns_in(history):
        branch = branch.with_context(turn)
    if chat:
        for turn in _turns_in(chat):
            branch = branch.with_context(turn)
    elif branch.turns and prompt and not _ends_with_prompt(branch.turns, prompt):
        branch = branch.with_context(Turn("user", prompt))
    return Context(
        system=branch.system,
        before=branch.turns,
        reference=reference_text(reference),
        tool_definitions=tool_definitions_in(prompt_cell),
    )


def _turns_in(cell: object) -> list[Turn]:
    """Return the turns in a list of them, or in its JSON. Anything else is one turn of the user's."""
    said = parsed(cell)
    if isinstance(said, list | tuple):
        try:
            return [as_seen(turn) for item in said for turn in _turns_of_item(item)]
        except BadRecord:
            pass
    return [Turn("user", storable.trimmed(cell) or "")]


def _turns_of_item(item: object) -> Iterator[Turn]:
    if len(pair := as_list(item)) == 2 and not is_chat(pair):
        # Instruction data sets write history as pairs of a prompt and its reply.
        yield from (Turn("user", text_of(pair[0])), Turn("assistant", text_of(pair[1])))
    else:
        yield from turns_of(api_message(item) or item)


def _ends_with_prompt(latest: ContextTurn, prompt: str) -> bool:
    """Return whether the user's last turn is the prompt, and is still to be answered."""
    asked = next((turn.text for turn in backwards(latest) if turn.kind == "user"), "")
    return latest.kind != "assistant" and (asked == prompt or asked.endswith((f"\n{prompt}", f": {prompt}")))
