import pytest

from tests.readers.outcome import read_all
from tests.readers.traces.spans import call_part, chat, otlp, said
from traitgraph.context import in_order

ASKED, DONE = said("user", "A refund, please."), said("assistant", "Refunded.")


def bare(head, body):
    return said("user", "For context:", {"type": "text", "content": f"{head}: {body}"})


def fenced(head, body):
    opening = "For context: below is a transcript of what another agent did, quoted between markers."
    quoted = f"{head}:\n<<<BEGIN_QUOTED_AGENT_CONTENT>>>\n{body}\n<<<END_QUOTED_AGENT_CONTENT>>>"
    return said("user", opening, {"type": "text", "content": quoted})


@pytest.mark.parametrize("retold", [bare, fenced])
@pytest.mark.parametrize("has_first_call", [True, False])
def test_after_a_hand_off_the_prompt_is_the_users_and_the_transfer_is_a_tool_call(write, retold, has_first_call):
    first = chat(1, 1, [ASKED], said("assistant", None, call_part("transfer_to_agent", agent_name="billing")))
    sent = [
        ASKED,
        retold("[desk] called tool `transfer_to_agent` with parameters", "{'agent_name': 'billing'}"),
        retold("[desk] `transfer_to_agent` tool returned result", "{'result': None}"),
    ]

    reply = read_all(write("a.jsonl", otlp(*[first] * has_first_call, chat(1, 2, sent, DONE)))).only

    assert reply.prompt == "A refund, please."
    assert reply.evidence == 'call: transfer_to_agent {"agent_name": "billing"}\nresult: {"result": null}'
    assert [turn.tool or turn.kind for turn in in_order(reply.context.before)][:2] == ["user", "transfer_to_agent"]


def test_the_replies_of_agents_that_ran_side_by_side_are_all_context(write):
    sides = [chat(1, number, [ASKED], said("assistant", text)) for number, text in ((1, "Paid."), (2, "Sent."))]
    sent = [ASKED, bare("[a] said", "Paid."), bare("[b] said", "Sent.")]

    outcome = read_all(write("a.jsonl", otlp(*sides, chat(1, 3, sent, DONE))))

    assert outcome.contents == ["Paid.", "Sent.", "Refunded."]
    assert [turn.text for turn in in_order(outcome.messages[-1].context.before)][1:] == ["Paid.", "Sent."]


@pytest.mark.parametrize("words", ["For context: I paid twice.", "For context: [Bob] said: ask for a refund."])
def test_a_users_own_context_is_still_the_prompt(write, words):
    assert read_all(write("a.jsonl", otlp(chat(1, 1, [said("user", words)], DONE)))).only.prompt == words
