"""Model-written messages with labels, a fake judge that errs until it reads a certain rule, and a scripted proposer."""

import json
import re

from tests.fake_claude import replies
from tests.scenario import write_csv
from traitgraph.tuning.split import is_held_out

RULE = "Weigh whether a next step is offered."
RUBRIC = """\
name: support
intent: false
traits:
  # The one that people labelled.
  helpful:
    type: pass_fail
    description: Is it helpful?  # too vague
  polite: {type: pass_fail, description: Is it polite?}
"""
GRADED = RUBRIC.replace(
    "    type: pass_fail\n", "    polarity: positive\n    scale: {min: 1, max: 5, step: 1}\n", 1
).replace("vague\n", "vague\n    anchors: {1: Useless., 5: Solves it.}\n")
GOOD = {"description": f"Is it helpful? {RULE}"}


def _conversations(held_out):
    return [number for number in range(200) if is_held_out(f"c{number}") == held_out][:20]


LEARNING, HELD_OUT = _conversations(False), _conversations(True)
NUMBERS = [*LEARNING, *HELD_OUT]
# The judge errs on these, which are two in five of each part.
HARD = {*LEARNING[:8], *HELD_OUT[:8]}


def content(number):
    return f"Reply {number}. Please ask Ottoline to restart the billing worker before lunch."


def number_of(seen):
    return int(re.match(r"Reply (\d+)", seen.message)[1])


def passes(number):
    return "pass" if NUMBERS.index(number) % 2 else "fail"


def opposite(number):
    return "fail" if passes(number) == "pass" else "pass"


def rows(numbers=NUMBERS, **columns):
    return [
        {"id": f"m{number}", "conversation": f"c{number}", "content": content(number)}
        | {name: each(number) for name, each in columns.items()}
        for number in numbers
    ]


def label(project, truth=passes, numbers=NUMBERS, *, rater="first", trait="helpful", note="Plain.", **options):
    sheet = [{"id": f"m{number}", trait: truth(number), "note": f"{note} On {number}."} for number in numbers]
    project.calibrate(write_csv(f"{rater}.csv", sheet), **options)


def is_proposal(seen):
    return seen.system.startswith("You improve the wording")


def proposals(api):
    return [seen for seen in api.requests if is_proposal(seen)]


def sent(seen):
    """The whole user turn of a request to the proposer."""
    return seen.body["messages"][-1]["content"]


def judge_learns_the_rule(api, truth=passes, wrong=opposite, trait="helpful"):
    def score(seen, name):
        number = number_of(seen)
        return None if name != trait else wrong(number) if number in HARD and RULE not in seen.system else truth(number)

    api.score_with = score


def proposer_says(api, *answers):
    """One answer for each round, and the last from then on. An answer is a reply, a text, or what to send as JSON."""

    def script(seen):
        if not is_proposal(seen):
            return None
        round = int(re.search(r"Write proposal (\d+)[^\n]*\Z", sent(seen))[1])
        answer = answers[min(round, len(answers)) - 1]
        if isinstance(answer, dict):
            answer = json.dumps(answer)
        return replies.text(answer) if isinstance(answer, str) else answer

    api.script = script


def outside_tags(seen):
    """What a request to the proposer says in its own voice."""
    return re.sub(r"<([\w.]+-[0-9a-f]{16})>\n.*?\n</\1>", "", sent(seen), flags=re.DOTALL)
