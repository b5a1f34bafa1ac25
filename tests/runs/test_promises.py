"""The five promises, over random sequences of edits, trials, re-scores and undos, against a plain model."""

import itertools
from collections import Counter

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.scenario import RUBRIC, TRAITS, assert_sound, empty, posts, snapshot, without_edge_ids
from traitgraph import Detection as Found
from traitgraph import Failed, JudgeIdentity, Project, Score, Scored, Selection

MESSAGES = posts(3)


class CountingJudge:
    """Never gives the same score twice, so each stored score shows which answer it came from."""

    identity = JudgeIdentity(kind="counting")

    def __init__(self):
        self.numbers, self.fails = itertools.count(1), False
        self.answers = {}
        self.asked = []

    def judge(self, request):
        text, scores = request.message.content, {}
        self.asked += [(text, trait.name, trait.description) for trait in request.traits]
        if self.fails:
            return Failed(cause="a bad day")
        for trait in request.rubric.traits.values():
            scores[trait.name] = Score(next(self.numbers) / 10**5, "Counted.")
            self.answers[scores[trait.name].value] = (text, trait.name, trait.description)
        found = [Found(trait=each.name, indicator=each.indicators[0].id, quote=text[:9]) for each in request.traits]
        return Scored(scores=scores, detections=tuple(found))


def test_the_five_promises_hold(graph, rubric):
    class Loop(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            empty(graph)
            rubric.write(RUBRIC)
            self.judge, self.wordings = CountingJudge(), dict.fromkeys(TRAITS, 0)
            self.project = Project(judge=self.judge)
            self.project.ingest(MESSAGES)
            self.paid, self.before_runs = Counter(self.judge.asked), []

        def teardown(self):
            self.project.close()

        def description(self, trait):
            return f"Scores {trait}" + "!" * self.wordings[trait] + "."

        @rule(trait=st.sampled_from(TRAITS), wording=st.integers(0, 2))
        def edit(self, trait, wording):
            old, self.wordings[trait] = self.description(trait), wording
            rubric.edit(old, self.description(trait))

        @rule(
            traits=st.sets(st.sampled_from(TRAITS)),
            limit=st.sampled_from([None, None, 2]),
            mode=st.sampled_from(["plain", "plain", "full", "force", "fails"]),
        )
        def rescore(self, traits, limit, mode):
            before, self.judge.asked, self.judge.fails = snapshot(self.project), [], mode == "fails"
            stale = {name for name, each in self.project.status().traits.items() if each.stale}
            options = {"select": Selection(limit=limit), "full": mode == "full", "force": mode == "force"}

            outcome = self.project.rescore(sorted(traits), **options)

            self.judge.fails = False
            after = snapshot(self.project)
            changed = {key for key in after if after[key] != before[key]}
            # Surgical.
            assert {trait for _, trait in changed} <= (traits or set(TRAITS)) & (
                set(TRAITS) if mode == "force" else stale
            )
            # Pay once.
            if mode in ("plain", "fails"):
                assert not any(self.paid[question] for question in self.judge.asked)
            self.paid.update(self.judge.answers[after[key][0]] for key in changed)
            if limit is None and mode != "fails":
                assert not any(self.project.status().traits[name].stale for name in traits or TRAITS)
            if outcome.changed:
                self.before_runs.append(without_edge_ids(before))

        @rule()
        def trial(self):
            before = snapshot(self.project)
            self.project.trial(sample=2)
            assert snapshot(self.project) == before

        @precondition(lambda self: self.before_runs)
        @rule()
        def undo(self):
            self.project.undo()
            # Reversible.
            assert without_edge_ids(snapshot(self.project)) == self.before_runs.pop()

        @invariant()
        def a_score_is_current_just_when_it_answers_todays_wording(self):
            # Provenance, and no invented score: each is an answer that the judge really gave.
            texts, current = {each["id"]: each["content"] for each in MESSAGES}, Counter()
            for (id, trait), (score, _, run, found) in snapshot(self.project).items():
                text, answered, description = self.judge.answers[score]
                assert (text, answered, len(found), bool(run)) == (texts[id], trait, 1, True)
                current[trait] += description == self.description(trait)
            assert {name: each.current for name, each in self.project.status().traits.items()} == dict(current)
            assert_sound(self.project)

    quick = settings(max_examples=6, stateful_step_count=25, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(Loop, settings=quick)
