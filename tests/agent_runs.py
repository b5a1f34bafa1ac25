"""Model-written runs of an agent with tools, as benchmarks save them."""

import json

from tests.fake_claude import replies
from tests.questions import only

RESOLVED = only("resolved: {type: pass_fail, unit: conversation, sees: [tools], description: Was it resolved?}")
GREETING = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello! How can I help?"}]


def calls(*names, **arguments):
    made = [{"id": f"id-{name}", "function": {"name": name, "arguments": json.dumps(arguments)}} for name in names]
    return {"role": "assistant", "content": None, "tool_calls": made}


def result(name, text):
    return {"role": "tool", "tool_call_id": f"id-{name}", "content": text}


def run(task, trial, *, passes=True):
    """All runs open alike. One that fails gets an error from `book`, and hands over after its last reply."""
    turns = [
        *GREETING,
        {"role": "user", "content": f"Book trip {task}."},
        calls("search", trip=task),
        result("search", "2 flights"),
        calls("book", trip=task),
        result("book", "Booked" if passes else "Error: no seats"),
        {"role": "assistant", "content": "Done." if passes else "That did not work."},
        *([] if passes else [calls("hand_over"), result("hand_over", "ok")]),
    ]
    return {"task_id": task, "trial": trial, "reward": float(passes), "model": "bot", "messages": turns}


def runs():
    """Three cases of two trials each: one always passes, one once, and one never."""
    return [run(task, trial, passes=task + trial < 2) for task in range(3) for trial in range(2)]


def counts(project):
    """The numbers of messages, conversations, their names and their ends."""
    (row,) = project.query(
        "RETURN COUNT { (:Evaluation) } AS a, COUNT { (:Conversation) } AS b, "
        "COUNT { MATCH (e:Evaluation) WHERE e.conversation IS NOT NULL RETURN DISTINCT e.conversation } AS c, "
        "COUNT { (:Conversation)-[:ENDS_IN]->() } AS d"
    )
    return tuple(row.values())


def judge(turn=6, quote="book"):
    """A script for the fake API: a run that ends in "Done." is resolved, and any other went wrong at this turn."""

    def script(seen):
        if not seen.traits:
            return replies.text(json.dumps({"why": "It booked a full flight.", "turn": turn, "quote": quote}))
        verdict = {
            "trait": "resolved",
            "explanation": "So it ended.",
            "score": "pass" if seen.message == "Done." else "fail",
        }
        return replies.text(json.dumps({"scores": [verdict]}))

    return script
