"""What one tuning is about: a trait, its labelled messages, its cases, and who judges them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from traitgraph.judges.protocol import Judge, Request, Tier, WritingRequest
from traitgraph.judges.routing import TierChoice
from traitgraph.rubric.cases import Case, cases_of
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.scoring.spec import RunSpec
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.judgments import Purpose
from traitgraph.trying.cases import as_evaluation
from traitgraph.tuning.examples import can_be_asked
from traitgraph.tuning.excerpts import TaggedText, excerpts_of
from traitgraph.tuning.guards import Guards
from traitgraph.tuning.proposer import request_for_proposal
from traitgraph.tuning.rewording import reworded
from traitgraph.tuning.search import JudgedExample, TuningRound
from traitgraph.tuning.split import Split
from traitgraph.tuning.wording import Wording
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class TuningSubject:
    """All that a plan and its run share."""

    run: str
    rubric: Rubric
    trait: Trait
    parts: Split
    excerpts: Mapping[str, Sequence[TaggedText]]
    """By message, all that the proposer can be shown. Only the learning part is here."""
    judge: Judge
    tier: TierChoice
    _rubrics: dict[Wording, Rubric] = field(default_factory=dict)

    @cached_property
    def present(self) -> Wording:
        return Wording.of(self.trait)

    @cached_property
    def guards(self) -> Guards:
        return Guards(self.rubric, self.trait, (each.text for some in self.excerpts.values() for each in some))

    @cached_property
    def cases(self) -> list[Case]:
        """The rubric's cases whose result can depend on the trait's wording."""
        view, expecting = view_of(self.rubric, self.trait), cases_of(self.rubric)
        return [
            each for each in expecting if self.trait.name in each.expect and can_be_asked(as_evaluation(each), view)
        ]

    def rubric_with(self, wording: Wording) -> Rubric:
        """Return the rubric as its files would be with this wording."""
        if wording not in self._rubrics:
            self._rubrics[wording] = reworded(self.rubric, self.trait, wording)
        return self._rubrics[wording]

    def spec_under(self, wording: Wording, purpose: Purpose | None = None) -> RunSpec:
        """Return the spec that asks for the trait alone: as a trial, or as a control under the present wording.

        Stored scores are no control. If messages were labelled because their score looked wrong, any second look wins.
        """
        purpose = purpose or ("control" if wording == self.present else "trial")
        whole = RunSpec.asking(self.run, self.judge, self.rubric_with(wording), purpose, self.tier)
        return replace(whole, traits=(self.trait.name,))

    def request_to_proposer(
        self, parent: Wording, judged: Sequence[JudgedExample], earlier: Sequence[TuningRound]
    ) -> WritingRequest:
        """Return the request for a better wording. It goes to the deep model, if there is one and it may be used."""
        tier: Tier = "deep" if self.judge.identity.deep_model and self.tier != "standard" else "standard"
        trait = parent.given_to(self.trait)
        return request_for_proposal(
            self.rubric, trait, judged, self.excerpts, earlier, longest=self.guards.longest, tier=tier
        )


def read_excerpts(store: Store, rubric: Rubric, trait: Trait, parts: Split) -> dict[str, list[TaggedText]]:
    """Return what the proposer may see of each message in the learning part."""
    held_out = {each.message.content for each in read_evaluations(store, (each.id for each in parts.held_out))}
    learning = read_evaluations(store, (each.id for each in parts.learning))
    requests = (Request(message=each.with_context(), rubric=rubric, traits=(trait,)) for each in learning)
    return {each.message.id: excerpts_of(each.shown, held_out) for each in requests}
