"""A sample that was drawn, and what to do with its files."""

import shlex
from typing import TYPE_CHECKING

from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render.words import count, listed
from traitgraph_cli.terminal import say

if TYPE_CHECKING:
    from traitgraph import DrawnSample


def drawn(sample: "DrawnSample", by: str | None, flags: str) -> None:
    """Say what was drawn and written. `flags` go on the command that is suggested next."""
    shared = f", shared among {count(sample.groups, 'agent' if by == 'agent' else 'value')}" if by else ""
    say(f"Sample {sample.run}: drew {sample.size:,} of {count(sample.population, sample.unit)}{shared}.")
    if sample.already_labelled:
        say(f"Passed over {count(sample.already_labelled, 'message')} that an earlier sample has labels for.")
    for rater, file in sample.files.items():
        say(f"{file}: {count(sample.messages_by_rater[rater], sample.unit)} for {rater}", indent=2)
    if len(sample.files) > 1 and sample.overlap:
        say(f"They all get the first {sample.overlap:,}, which will show how well they agree.")
    elif len(sample.files) > 1:
        say("No two get the same one. To learn how well they agree, draw with --overlap 20.")
    files = list(sample.files.values()) or [sample.file]
    if sample.file.suffix.lower() in (".html", ".htm"):
        first = "Send each rater their page" if sample.files else f"Open {sample.file} in a browser"
        say(f'{first}. It asks about {listed(sample.traits)}, and "Save my answers" writes the file to bring back.')
        files = [each.with_suffix(".json") for each in files]
    else:
        where = "each sheet" if sample.files else sample.file
        say(f"Fill in {listed(sample.traits)} in {where}, from the top down and without skipping a row.")
        if sample.pass_fail_traits:
            say(f"For {listed(sample.pass_fail_traits)}, write `pass` where all is well and `fail` where it is not.")
    suggest(f"calibrate {shlex.join(map(str, files))}{flags}")
