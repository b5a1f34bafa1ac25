"""Works out what reading a stored message again does to it. A plan and its run both ask here."""

from dataclasses import dataclass, replace
from pathlib import Path

from traitgraph.intake.clashes import count_clash, new_origins
from traitgraph.intake.counts import Intake
from traitgraph.intake.removals import reconciled
from traitgraph.intake.revising import differs, has_other_text, revision_by
from traitgraph.intake.staging import StagedMessage
from traitgraph.message import Message
from traitgraph.redaction.stand_ins import MARK
from traitgraph.redactor import Redactor
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.writing.revisions import Revision


@dataclass(frozen=True)
class Reread:
    """What becomes of one stored message: first a redaction, and then a revision."""

    stored: StoredEvaluation
    """As it is after the redaction."""
    needs_redacting: bool = False
    revision: Revision | None = None
    clashes: bool = False


@dataclass(frozen=True, kw_only=True)
class Rereading:
    """How one ingest treats the messages that the store has already."""

    redactor: Redactor
    root: Path
    """The project's folder, from which sources are named."""
    replace_text: bool = False
    keep_secrets: bool = False

    def of(self, staged: StagedMessage, stored: StoredEvaluation, intake: Intake) -> Reread:
        """Return what the input changes in a stored message, and count that in `intake`."""
        new = staged.message
        names_had_secrets = MARK in f"{new.source_id} {new.conversation}"
        if not (names_had_secrets or differs(new, stored, followed=staged.followed)):
            return Reread(stored)
        raw = stored.with_context()
        new, old = reconciled(new, raw, self.redactor, keep_secrets=self.keep_secrets)
        needs_redacting = old != raw or (names_had_secrets and not self.keep_secrets)
        stored = stored.redacted(old) if old != raw else stored
        old = replace(old, source=stored.source)
        if not self.replace_text and count_clash(intake, new, old, stored.origins, self.root):
            return Reread(stored, needs_redacting, clashes=True)
        revision = revision_by(new, stored, followed=staged.followed, replace_text=self.replace_text)
        _count(intake, new, stored, revision)
        return Reread(
            stored, needs_redacting, revision and replace(revision, origins=new_origins(new, old, stored.origins))
        )


def _count(intake: Intake, new: Message, stored: StoredEvaluation, revision: Revision | None) -> None:
    if revision and revision.new_words:
        grown = len(new.content) > len(stored.message.content)
        intake.updated += grown
        intake.replaced += not grown
    elif has_other_text(new, stored.message):
        intake.other_text += 1
    # To lose its ending as its conversation goes on is no news.
    elif (
        revision
        and revision.new_context
        and (revision.followed == stored.material.followed or not stored.material.has_context)
    ):
        intake.with_new_context += 1
