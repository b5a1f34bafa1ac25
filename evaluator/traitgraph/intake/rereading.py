"""Works out what reading a stored message again does to it. A plan and its run both ask here."""

from dataclasses import dataclass, replace
from pathlib import Path

from traitgraph.intake.clashes import count_clash, new_origins
from traitgraph.intake.counts import Intake
from traitgraph.intake.removals import reconciled
from traitgraph.intake.revising import differs, has_other_text, revision_by, revision_to
from traitgraph.intake.staging import StagedMessage
from traitgraph.message import Message
from traitgraph.readers.values.trials import usual_case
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
        names_had_secrets = MARK in f"{new.source_id} {new.conversation} {new.case}"
        names = _new_names(staged, stored)
        if not (names_had_secrets or names or differs(new, stored, followed=staged.followed)):
            return Reread(stored)
        raw = stored.with_context()
        new, old = reconciled(new, raw, self.redactor, keep_secrets=self.keep_secrets)
        needs_redacting = old != raw or (names_had_secrets and not self.keep_secrets)
        stored = stored.redacted(old) if old != raw else stored
        old = replace(old, source=stored.source)
        if not (self.replace_text or staged.was_merged) and count_clash(intake, new, old, stored.origins, self.root):
            return Reread(stored, needs_redacting, clashes=True)
        if staged.was_merged and new.context:
            # What it has as context may be the other conversation's.
            now = replace(old, context=new.context, meta={**old.meta, **new.meta})
            followed = staged.followed or (stored.material.followed and not staged.ends_now)
            revision: Revision | None = revision_to(now, old, followed=followed, forgets=False)
        else:
            revision = revision_by(new, stored, followed=staged.followed, replace_text=self.replace_text)
        _count(intake, new, stored, revision)
        if names:
            revision = revision or revision_to(old, old, followed=stored.material.followed, forgets=False)
            followed = revision.followed and not staged.ends_now
            revision = replace(revision, names=names, followed=followed, ends_now=staged.ends_now)
        return Reread(
            stored, needs_redacting, revision and replace(revision, origins=new_origins(new, old, stored.origins))
        )


def _new_names(staged: StagedMessage, stored: StoredEvaluation) -> dict[str, str]:
    """Return the conversation and the case that a stored message is to take. A forgotten `--map case` changes none."""
    new, names = staged.message, {}
    if staged.was_merged and new.conversation:
        names["conversation"] = new.conversation
    was_mapped = stored.case not in (None, usual_case(stored.material.meta))
    is_secret = MARK in (stored.case or "") and MARK not in (new.case or "")
    if new.case and new.case != stored.case and not is_secret and not (was_mapped and new.case == usual_case(new.meta)):
        names["case"] = new.case
    return names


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
