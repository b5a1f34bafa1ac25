"""An audit's findings: the faults first, then what is clear, then what could not be told."""

from textwrap import wrap
from typing import TYPE_CHECKING

from traitgraph_cli.render import runs
from traitgraph_cli.render.words import count, span
from traitgraph_cli.terminal import line, say, width

if TYPE_CHECKING:
    from traitgraph import Audit, AuditPlan

_SECTIONS = {"found": ("Found", "bold yellow"), "clear": ("Clear", "bold green"), "unknown": ("Cannot tell", "bold")}
_MARGIN = 14
_WIDEST = 100


def plan(planned: "AuditPlan") -> None:
    if planned.calls:
        runs.forecast(planned)
    elif planned.reused:
        say(f"No call is needed: {count(planned.reused, 'earlier answer')} will do.")
    else:
        say("No call is needed.")


def findings(audit: "Audit") -> None:
    _heading(audit)
    for state, title in _SECTIONS.items():
        shown = [each for each in audit.findings if each.state == state]
        if shown:
            line()
            line(title)
        for each in shown:
            first, *rest = wrap(each.summary, max(20, min(width(), _WIDEST) - _MARGIN), break_on_hyphens=False)
            line((f"  {each.check}".ljust(_MARGIN), "cyan"), first)
            for text in rest:
                line(" " * _MARGIN, text)
            if each.advice:
                say(("→ ", "bold"), each.advice, indent=_MARGIN, hang=2)


def _heading(audit: "Audit") -> None:
    messages = count(audit.messages, "message")
    if audit.examined < audit.messages:
        messages = f"a seeded sample of {audit.examined:,} of {messages}"
    fewest, most = min(audit.scored.values()), max(audit.scored.values())
    whose = "" if not most else f", scored by {audit.judge}" if audit.judge else ", with imported scores"
    say(f"Audited the rubric {audit.rubric} on {messages}{whose}.")
    if not most:
        say(("No message has a score yet. `traitgraph rescore` scores them.", "yellow"))
    elif fewest < audit.examined:
        have = span(f"{fewest:,}", f"{most:,}")
        say((f"Each trait has a score on {have} of {audit.examined:,}; the rest are left out.", "yellow"))
    for caveat in audit.caveats:
        say((caveat, "yellow"))
