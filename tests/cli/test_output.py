import os
import subprocess
import sys

from tests.release.test_promised_names import commands
from tests.scenario import posts, write_csv
from traitgraph_cli import terminal

HOSTILE = "[bold]x[/] \x1b]0;title\x07\x1b[2J\x9b31m \u202eevil \0 end"


def test_a_messages_text_never_reaches_the_terminal_as_codes_or_markup(cli, project, claude, rubric):
    write_csv("a.csv", [{"id": "m", "agent": HOSTILE, "content": HOSTILE, "prompt": HOSTILE}])
    shown = [cli("ingest", "a.csv", "--dry-run").output, cli("ingest", "a.csv").output]
    claude.answers_differently()
    cli("rescore", "--force")
    for words in (["show", "m"], ["show", "m", "--json"], ["diff"], ["deep", "--batch", "a.csv"]):
        shown.append(cli(*words).output)
    shown.append(cli("show", HOSTILE, code=2).output)

    assert not set("".join(shown)) & set("\x1b\x07\x9b\u202e\0")
    assert "[bold]x[/] \\x1b]0;title" in shown[0]
    assert cli("show", "m", "--json").json["content"] == HOSTILE


def test_tables_fit_80_columns(cli, graph, claude):
    cli("ingest", write_csv("a.csv", posts(8)), "--rubric", "ergonomics")
    claude.answers_differently()
    for words in (["try"], ["rescore", "--force"], ["diff"], ["status"], ["runs"], ["show", "m1"], ["--help"]):
        lines = cli(*words).stdout.splitlines()
        assert [line for line in lines if len(line) > 80 or line != line.rstrip()] == []


def test_a_narrow_table_wraps_its_prose_and_keeps_names_whole(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    name = "confirms_the_order_number_before_it_refunds_anything"
    terminal.table(["trait", "n", "why"], [[name, "12", "It does so in most of its replies. " * 3]], left=(0, 2))
    lines = capsys.readouterr().out.splitlines()
    assert (lines[1].split()[:2], max(map(len, lines)) <= 80) == ([name, "12"], True)

    terminal.table(["trait", *"abcd"], [[name, *["-57.2% to -9.5%"] * 4]])
    assert capsys.readouterr().out.splitlines()[1] == name + "  -57.2% to -9.5%" * 4


def test_commands_that_call_no_judge_import_neither_sdk(project, rubric):
    project.ingest(posts(2))
    rubric.reword("honesty")
    script = (
        "import sys\nfrom traitgraph_cli.main import program\n"
        "def run(line): program.main(line.split(), standalone_mode=False)\n"
        "run('--help')\n"
        "assert not {'neo4j', 'rich', 'pydantic', 'yaml'} & set(sys.modules)\n"
        "for line in ('status', 'rescore --dry-run', 'runs', 'show m1', 'diff', 'rescore --accept', 'rescore', 'undo'):"
        " run(line)\n"
        "run('status --judge openai --model gpt-5-mini')\n"
        "run('rescore --dry-run --judge openai --model gpt-5-mini')\n"
        "run('rescore --dry-run --cloud bedrock')\n"
        "assert not {'anthropic', 'openai', 'boto3'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, "Undid run" in done.stdout) == (0, True), done.stderr


def test_a_reader_that_leaves_early_is_no_error(spawn, project):
    project.ingest(posts(1))
    process = spawn("query", "UNWIND range(1, 100000) AS n RETURN n", "--json")
    process.stdout.read(1)
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, "")
    process.stdout = None


def test_completion_covers_commands_and_trait_names(rubric):
    from click.shell_completion import ShellComplete

    from traitgraph_cli.main import program

    def offered(words, typed):
        return [each.value for each in ShellComplete(program, {}, "traitgraph", "_").get_completions(words, typed)]

    assert offered([], "res") == ["rescore"]
    assert offered(["rescore", "--traits"], "ethos,co") == ["ethos,compassion"]
    assert offered(["rescore", "--rubric", "ergonomics", "--traits"], "fra") == ["framing"]


def test_a_reader_that_has_gone_neither_stops_a_run_nor_passes_a_gate(spawn, graph, claude, rubric):
    reading, writing = os.pipe()
    os.close(reading)
    assert spawn("ingest", write_csv("a.csv", posts(2)), stdout=writing, stderr=writing).wait() == 0
    assert len(claude.requests) == 2
    assert spawn("check", "--min-mean", "honesty=1", stdout=writing, stderr=writing).wait() == 1
    os.close(writing)


def test_only_commands_that_call_or_price_a_judge_offer_a_tier():
    offered = {path: {each.opts[0] for each in command.params} for path, command in commands()}
    free = [path for path, flags in offered.items() if "--tier" in flags and "--max-cost" not in flags]
    assert free == ["traitgraph status"]


def test_a_next_step_is_named_only_where_there_is_one(graph, rubric, cli):
    ingest = ("ingest", write_csv("posts.csv", posts(3)), "--judge", "offline", "--rubric", "ergonomics")
    assert "Next" not in cli(*ingest, "--dry-run").output
    assert cli(*ingest).output.count("Next: traitgraph review --rubric ergonomics  (") == 1
    lookups = (["runs"], ["show", "m1"], ["query", "means"], ["status", "--rubric", "ergonomics"], ["redact", "--yes"])
    assert [words for words in (ingest, *lookups) if "Next" in cli(*words).output] == []


def test_a_conversations_name_leads_to_its_last_message(graph, rubric, cli):
    cli("ingest", write_csv("chat.csv", [row | {"conversation": "ticket-7"} for row in posts(3)]), "--judge", "none")
    last = cli("show", "m2", "--json").json["id"][:10]
    refused = cli("correct", "ticket-7", "honesty=1", code=2).stderr
    assert f"is a conversation, and not a message. Its last is {last}." in refused
