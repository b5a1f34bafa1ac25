"""What `ingest` shows of how it understood a file, now and before."""

CHAT = "party,text\nCustomer,When does it leave?\nAgent,At ten.\n"


def test_messages_that_a_file_no_longer_gives_are_named_with_the_command_that_deletes_them(project, cli, folder):
    (folder / "a.csv").write_text(CHAT)
    (folder / "b.csv").write_text("text\nAnother file's reply.\n")
    cli("ingest", "a.csv", "b.csv", "--map", "speaker=", "--judge", "none")

    result = cli("ingest", "a.csv", "--judge", "none", "--json")

    assert result.json["vanished"] == 2
    assert all(id[:12] in result.stderr for id in result.json["vanished_ids"])
    assert cli("ingest", "a.csv", "--limit", "1", "--dry-run", "--json").json["vanished"] == 0
    cli("delete", *result.json["vanished_ids"], "--yes")
    assert cli("ingest", "a.csv", "--dry-run", "--json").json["vanished"] == 0


def test_a_dry_run_shows_a_conversation_with_its_speakers(cli, folder):
    (folder / "a.csv").write_text(CHAT + "Customer,Thanks.\n")

    shown = cli("ingest", "a.csv", "--dry-run").stdout

    assert "  user: When does it leave?\n  assistant: At ten.\n  user: Thanks.\n" in shown
