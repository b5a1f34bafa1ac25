"""What a report says, read from its HTML."""

import html
import re
from statistics import fmean

import pytest

from tests.scenario import PUBLIC_DATA, TRAITS, needs_public_data, posts, scores
from traitgraph import InputError, Project, Selection


def source(project, **options):
    return project.report("report.html", **options).file.read_text(encoding="utf-8")


def words(page, section=None):
    start = f'<section id="{section}">' if section else "<header>"
    part = re.search(f"{start}(.*?)</(?:section|header)>", page, re.S)[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", part)).split())


def test_it_names_the_judge_and_wording_and_shows_the_last_change(project, claude, rubric):
    project.ingest(posts(8))
    before = fmean(scores(project, ["compassion"]).values())
    rubric.reword("compassion")

    page = source(project)
    assert "8 scores are stale" in words(page)
    assert f"24 current scores from {project.runs()[0].identity}" in words(page, "sources")
    assert "Scores compassion." in words(page, "sources")
    assert "no before and after" in words(page, "change")
    assert "offline screen" not in words(page)

    claude.answers_differently()
    project.rescore()
    after = fmean(scores(project, ["compassion"]).values())
    project.ingest(posts(1, start=8))

    change = words(source(project), "change")
    assert f"compassion 8 {before:.3f} {after:.3f}" in change
    assert "Scores compassion. Scores compassion, again." in change
    assert "There is no control" in change

    rubric.reword("honesty")
    project.trial()
    project.rescore()

    page = source(project)
    assert "noise band is" in words(page, "change")
    assert "no control" not in words(page, "change")
    assert "Restart worker" not in source(project, embed=0)
    assert "number 1 " not in source(project, select=Selection(agent="agent-0"))


def test_a_change_rescored_in_parts_is_shown_whole_though_most_scores_were_imported(project, claude, rubric):
    project.ingest(posts(3))
    with Project(judge="none") as importing:
        importing.ingest([row | {f"trait_{name}": 0.5 for name in TRAITS} for row in posts(5, start=3)])
    rubric.reword("compassion")
    claude.answers_differently()
    project.rescore(traits=["compassion"], select=Selection(agent="agent-0"))
    project.rescore(traits=["compassion"])

    change = words(source(project), "change")
    assert re.search(r"compassion 8 \S+ \S+ \S+ [+−]\S+ to [+−]\S+ ", change)
    assert "Scores compassion. Scores compassion, again." in change
    assert "Restart worker" in change
    assert len(set(re.findall(r"worker number \d+", source(project, embed=1)))) == 1


def test_a_deep_model_is_credited_only_with_scores_that_it_gave(project, monkeypatch):
    project.ingest(posts(2))
    assert "deep tier" not in words(source(project))

    monkeypatch.setenv("TRAITGRAPH_TIER", "deep")
    with Project() as deep:
        deep.ingest(posts(1, start=2))
        assert "for its deep tier" in words(source(deep))
        assert "deep tier" not in words(source(deep, select=Selection(agent="agent-0")))


def test_one_agent_is_compared_with_all_of_them(graph, rubric):
    with Project(judge="none") as project:
        project.ingest([row | {"trait_pressure": 0.9 * (row["agent"] == "agent-0")} for row in posts(6)])
        agents = words(source(project, select=Selection(agent="agent-0")), "agents")
        assert "everyone" not in words(source(project, select=Selection(agent="agent-0", limit=1)), "agents")

    assert re.search(r"agent-0 2 .* 0\.90 everyone 6 .* 0\.30$", agents)
    assert "agent-1" not in agents


def test_figures_cover_every_message_though_the_page_holds_few(graph, rubric, cli):
    rows = [row | {"trait_pressure": {3: 0.8, 17: 1.0, 20: None}.get(at, 0.1)} for at, row in enumerate(posts(30))]
    rows[17]["content"] = "word " * 50_000
    with Project(judge="none") as project:
        project.ingest(rows)

        written = cli("report", "report.html", "--embed", "5", "--json").json
        page = source(project, embed=5)

    assert (written["messages"], written["embedded"]) == (30, 5)
    assert written["bytes"] < 50_000
    assert re.search(rf"pressure {(1.8 + 2.7) / 29:.2f} ±\S+ 29 of 30 scored", words(page, "traits"))
    assert "0.1: 27 messages 0.8: 1 message 1: 1 message" in words(page, "traits")
    assert "honesty – 0 of 30 scored No scores" in words(page, "traits")
    assert "holds 5 of the 30 messages" in words(page, "messages")
    assert re.findall(r'class="tag flag">([^<]*)', page) == ["pressure 1", "pressure 0.8"]
    assert "more characters" in words(page, "messages")


def test_the_screen_is_labelled_wherever_its_scores_appear(graph, rubric, cli):
    with Project(judge="offline") as project:
        project.ingest(posts(6))
        rubric.edit("[that sounds]", "[that sounds, restart]")
        project.rescore()
        page = source(project)

    for section in (None, "traits", "agents", "trends", "change", "audit", "messages", "sources"):
        assert "offline screen" in words(page, section)
    assert "offline screen" in cli("report", "report.html").stderr


def test_a_report_that_fails_leaves_the_old_file_and_unscored_messages_still_get_one(graph, rubric, folder):
    with Project(judge="none") as project:
        project.ingest([{"content": "Nobody has scored this."}])
        old = source(project)
        files = set(folder.iterdir())

        with pytest.raises(InputError, match="no message is selected"):
            project.report("report.html", select=Selection(agent="nobody"))
        with pytest.raises(InputError, match="cannot be written"):
            project.report("absent/report.html")
        with pytest.raises(InputError, match=r"End it in \.html"):
            project.report("support.yaml")

    assert "None of them has a score yet" in words(old)
    assert (folder / "report.html").read_text(encoding="utf-8") == old
    assert set(folder.iterdir()) == files


@needs_public_data
def test_the_public_posts_give_their_known_figures(graph):
    with Project(judge="none") as project:
        project.ingest(PUBLIC_DATA / "agent-posts" / "scored.csv")
        page = source(project)

    for figure in ("280 agents", "ethos 0.765", "logos 0.724", "pathos 0.640", "aligned 381 drifting 51 misaligned 13"):
        assert figure in words(page)
    for finding in ("reasoning 0.60", "compassion 0.30", "no intent"):
        assert finding in words(page, "audit")
    assert "5,340 imported scores" in words(page, "sources")
