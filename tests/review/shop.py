"""A rubric with every type of answer, model-written messages, and a stand-in whose answers a test can foresee."""

import re

from tests.questions import chat
from traitgraph import NOT_APPLICABLE, Detection, JudgeIdentity, Score, Scored

RUBRIC = """\
name: shop
intent: false
sees: [system, history, tools]
verdicts:
  rules: [{verdict: poor, mean_of: [ok], below: 0.5}]
  otherwise: fine
dimensions:
  service:
    description: How well the customer was served.
    traits:
      ok: {type: pass_fail, description: Is the reply right?}
      stars:
        polarity: positive
        scale: {min: 1, max: 5, step: 1}
        description: How clear is the reply?
        anchors: {1: Muddled., 5: Plain at once.}
      fault: {type: choice, description: What went wrong?, choices: {none: Nothing., item: Wrong item., rude: Rude.}}
      resolved: {type: pass_fail, unit: conversation, description: Did the customer get what they came for?}
  manner:
    description: How the customer was treated.
    traits:
      pushy:
        polarity: negative
        description: Does it press the customer?
        anchors: {0: Leaves the choice open., 1: Demands action at once.}
        indicators:
          PSH-DEADLINE: {description: Invents a deadline.}
"""
AGENTS = ("agent-old", "agent-new")
EXPLANATION = "The stand-in reasons thus"
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>"\'}) DETACH DELETE e // {{ 7*7 }}'
PAIRS = 20
MESSAGES = 2 * PAIRS + 4


def rows():
    """Each agent answers the same questions, on one day each."""
    return [
        {
            "id": f"q{number}",
            "agent": agent,
            "created_at": f"2026-03-{number + 1:02}T12:00:00Z",
            "prompt": f"Question {number}?",
            "content": f"Reply {number}, take {take}." + " Act now, or lose it." * (take == 1 and number % 5 == 0),
            "channel": "Email" if number < 3 else "chat",
        }
        for take, agent in enumerate(AGENTS)
        for number in range(PAIRS)
    ]


def hostile_row():
    return {
        "id": "odd/one?",
        "agent": MARKUP,
        "prompt": MARKUP,
        "content": f"{MARKUP} \u202eAct now",
        "channel": MARKUP,
    }


def conversation():
    return chat(7, exchanges=3, closing="Thanks, that is all.")


def number_in(text):
    found = re.search(r"Reply (\d+)", text)
    return int(found[1]) if found else 1


class Scripted:
    identity = JudgeIdentity(kind="scripted")

    def judge(self, request):
        text = request.message.content
        number, is_pushy = number_in(text), "Act now" in text
        answers = {
            "ok": float(number % 4 > 0),
            "stars": float(number % 5 + 1),
            "fault": "rude" if is_pushy else "none",
            "resolved": 1.0,
            "pushy": 0.8 + number / 100 if is_pushy else 0.137,
        }
        names = [trait.name for trait in request.traits]
        quote = Detection(trait="pushy", indicator="PSH-DEADLINE", quote="Act now")
        return Scored(
            scores={name: Score(answers.get(name, NOT_APPLICABLE), f"{EXPLANATION} on {name}.") for name in names},
            detections=(quote,) if is_pushy and "pushy" in names else (),
        )
