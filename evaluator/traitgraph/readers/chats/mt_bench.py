"""MT-Bench and Arena-Hard answers: a model's replies to one question's turns, without the prompts."""

from collections.abc import Mapping

from traitgraph.message import Message
from traitgraph.readers.chats.blocks import text_of
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.turns import Turn
from traitgraph.readers.values import ids, storable
from traitgraph.readers.values.dates import time_or_none
from traitgraph.readers.values.json_values import as_list, at, first, objects
from traitgraph.readers.values.reading import Reading


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record has choices that are lists of replies."""
    return bool(as_list(at(record, "choices", "0", "turns")))


def read_answer(reading: Reading, record: Mapping[str, object]) -> list[Message]:
    """Return the replies of every choice, each choice as a conversation."""
    question = storable.name(record.get("question_id"))
    agent = storable.name(first(record, "model_id", "model"))
    name = storable.name(record.get("answer_id")) or f"{question}/{agent}"
    messages = []
    for number, choice in enumerate(objects(record["choices"])):
        conversation = TurnCollector(
            reading,
            name=storable.name(f"{name}/{number}" if number else name),
            agent=agent,
            time=time_or_none(record.get("tstamp")),
            meta=storable.meta({"question_id": question}),
            trial_key=question and ids.trial_key("mt-bench", question, number),
        )
        for position, reply in enumerate(as_list(choice.get("turns")), 1):
            conversation.add(Turn("user", ""))
            text = text_of(at(reply, "content") or reply)
            conversation.add(Turn("assistant", text, source_id=storable.name(f"{question}/{position}")))
        messages += conversation.take_record()
    return messages
