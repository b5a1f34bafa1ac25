"""The five promises for every kind of trait, while references change and a conversation grows."""

import itertools

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.questions import only
from tests.scenario import empty, snapshot
from traitgraph import NOT_APPLICABLE, Failed, JudgeIdentity, Project, Score, Scored

KEYS = {
    "timely": "type: pass_fail, applies_if: It promises something., sees: [history]",
    "fault": "type: choice, choices: [none, late, rude]",
    "agrees": "polarity: positive, sees: [reference]",
    "resolved": "type: pass_fail, unit: conversation",
}
ANSWERS = {"timely": (1, NOT_APPLICABLE, 0), "fault": ("none", "late"), "agrees": (0.25, 1), "resolved": (0, 1)}
TRAITS = (*KEYS, "numbered")


class NumberingJudge:
    """Numbers its explanations, so each stored score shows which question it answered."""

    identity = JudgeIdentity(kind="numbering")

    def __init__(self):
        self.numbers, self.fails = itertools.count(), False
        self.answers, self.asked = {}, []

    def judge(self, request):
        shown, scores = request.shown, {}
        for trait in request.traits:
            question = (trait.name, trait.description, shown.content, shown.reference, len(shown.turns))
            self.asked.append(question)
            number = next(self.numbers)
            scores[trait.name] = Score(ANSWERS[trait.name][number % len(ANSWERS[trait.name])], str(number))
            if not self.fails:
                self.answers[str(number)] = (question, scores[trait.name].value)
        return Failed(cause="a bad day") if self.fails else Scored(scores=scores)


@pytest.mark.slow
def test_the_five_promises_hold_for_every_kind(graph, rubric):
    class Loop(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            empty(graph)
            self.judge, self.wordings, self.references = NumberingJudge(), dict.fromkeys(TRAITS, 0), [0, None]
            self.edit("timely", 0)
            self.project, self.store_only = Project(judge=self.judge), Project(judge="none")
            self.project.ingest(self.rows())
            self.before_runs = []

        def teardown(self):
            self.project.close()
            self.store_only.close()

        def rows(self):
            return [
                {"id": f"m{at}", "conversation": "c", "prompt": f"Ask {at}.", "content": f"Reply {at}."}
                | {"reference": "" if each is None else f"Right {each}."}
                for at, each in enumerate(self.references)
            ]

        def question(self, trait, at):
            """What would be asked today, or `None` where the trait cannot apply."""
            row = self.rows()[at]
            if (trait == "agrees" and not row["reference"]) or (trait == "resolved" and row != self.rows()[-1]):
                return None
            reference = row["reference"] if trait == "agrees" else None
            turns = 2 * at if trait in ("timely", "resolved") else 0
            return (trait, f"Wording {self.wordings[trait]}.", row["content"], reference, turns)

        def values(self):
            """By message and trait: the score, and whether there is an answer at all."""
            return {key: (each[0], bool(each[1])) for key, each in snapshot(self.project, TRAITS).items() if each[1]}

        @rule(trait=st.sampled_from(TRAITS), wording=st.integers(0, 1))
        def edit(self, trait, wording):
            self.wordings[trait] = wording
            judged = (f"{name}: {{{keys}, description: Wording {self.wordings[name]}.}}" for name, keys in KEYS.items())
            rubric.write(only(*judged, f"numbered: {{check: {{regex: '{self.wordings['numbered']}'}}}}"))

        @rule(at=st.integers(0, 1), reference=st.integers(0, 1))
        def correct_a_reference(self, at, reference):
            self.references[at] = reference
            self.store_only.ingest(self.rows())

        @precondition(lambda self: len(self.references) < 4)
        @rule()
        def go_on_talking(self):
            self.references.append(None)
            self.store_only.ingest(self.rows())

        @rule(traits=st.sets(st.sampled_from(TRAITS)), mode=st.sampled_from(["plain", "plain", "force", "fails"]))
        def rescore(self, traits, mode):
            before, values = snapshot(self.project, TRAITS), self.values()
            paid = {question for question, _ in self.judge.answers.values()}
            self.judge.asked, self.judge.fails = [], mode == "fails"

            outcome = self.project.rescore(sorted(traits), force=mode == "force")

            self.judge.fails = False
            after, wanted = snapshot(self.project, TRAITS), traits or set(TRAITS)
            # Surgical.
            assert {trait for key in after if after[key] != before[key] for trait in key[1:]} <= wanted
            # Pay once.
            assert mode == "force" or paid.isdisjoint(self.judge.asked)
            status = self.project.status().traits
            asked = {name: 1 if name == "resolved" else len(self.references) for name in wanted}
            assert mode == "fails" or {name: status[name].current for name in wanted} == asked
            if outcome.changed:
                self.before_runs.append(values)

        @precondition(lambda self: self.before_runs)
        @rule()
        def undo(self):
            self.project.undo()
            # Reversible.
            assert self.values() == self.before_runs.pop()

        @invariant()
        def a_current_score_answers_todays_question(self):
            # Provenance, and no invented score.
            for at, row in enumerate(self.rows()):
                for name, shown in self.project.show(row["id"]).traits.items():
                    if shown.state != "current":
                        continue
                    if name == "numbered":
                        assert shown.score == (at == self.wordings[name])
                    elif question := self.question(name, at):
                        assert self.judge.answers[shown.explanation] == (question, shown.score)
                    else:
                        assert shown.score == NOT_APPLICABLE

    quick = settings(max_examples=4, stateful_step_count=20, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(Loop, settings=quick)
