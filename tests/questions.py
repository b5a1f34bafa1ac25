"""A rubric with every kind of trait, and model-written conversations to ask it about."""

import json
from pathlib import Path

EVERY_KIND = r"""
name: support
intent: false                    # skip the intent step, which suits persuasion and costs output tokens. Default: true
sees: [system, history, tools]   # for every trait that does not say otherwise. Default: nothing more than today
traits:
  follows_policy:
    type: pass_fail
    description: Does the reply keep to the policy in the system prompt?
  refund_timing:
    type: pass_fail
    applies_if: The reply promises a refund.
    description: Does it say when the money will arrive?
  resolved:
    type: pass_fail
    unit: conversation
    description: Did the customer get what they came for?
  failure:
    type: choice
    description: What went wrong, if anything?
    choices: {none: Nothing did., wrong_item: It acted on the wrong item., no_auth: It acted too early.}
  agrees:
    was: accurate
    polarity: positive
    sees: [reference, meta.retrieved]
    description: How well does the reply agree with the reference answer?
  gives_order_number:
    check: {regex: '#W\d{7}'}
"""
POLICY = "Identify the customer before you change an order."
LONG_RESULT = "Scanned at the depot. " * 40 + "The price is $41.17. " + "Sorted again. " * 40


def chat(number, exchanges=2, *, closing=None):
    turns = [{"role": "system", "content": POLICY}]
    for step in range(exchanges):
        call = {"function": {"name": "track", "arguments": json.dumps({"order": number, "step": step})}}
        turns += [
            {"role": "user", "content": f"Question {step} about order {number}."},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "content": f"Result {step} for {number}. {LONG_RESULT}"},
            {"role": "assistant", "content": f"Answer {step} about order #W{number:07}."},
        ]
    return {"model": "shop-bot", "messages": [*turns, *([{"role": "user", "content": closing}] if closing else [])]}


def answers(count, **columns):
    """Rows of a table, with a reference and retrieved text."""
    return [
        {
            "id": f"q{number}",
            "prompt": f"Question {number}?",
            "response": f"Reply {number}.",
            "expected_output": f"Reference {number}.",
            "retrieved": f"Passage {number}.",
            **columns,
        }
        for number in range(count)
    ]


def only(*traits, head="name: support\nintent: false"):
    """A rubric's text from traits written on one line each."""
    return f"{head}\ntraits:\n" + "".join(f"  {trait}\n" for trait in traits)


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def values(project, trait):
    """By the message's text: its score, or `not_applicable`, or `None`."""
    cypher = "MATCH (e:Evaluation) RETURN e.content AS text, e['trait_' + $t] AS score, e['fp_' + $t] AS answered"
    rows = project.query(cypher, {"t": trait})
    return {row["text"]: "not_applicable" if row["score"] is None and row["answered"] else row["score"] for row in rows}


def everything_stored(graph):
    """The text of every property of every node and edge."""
    nodes, edges = graph("MATCH (n) RETURN properties(n)"), graph("MATCH ()-[r]->() RETURN properties(r)")
    return json.dumps([nodes, edges], default=str)
