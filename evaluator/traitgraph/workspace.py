"""What the settings resolve to: a store, a rubric and a judge."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from traitgraph.errors import InputError, did_you_mean
from traitgraph.judges.claude import judge as claude
from traitgraph.judges.llm.prices import Price
from traitgraph.judges.offline import OfflineJudge
from traitgraph.judges.protocol import Judge
from traitgraph.progress import OnProgress
from traitgraph.rubric.fingerprint import IMPORTED, OFFLINE, JudgeIdentity
from traitgraph.rubric.loading import BUILTIN, load_builtin, load_rubric
from traitgraph.settings import HOME, Environment, find_root, load_settings
from traitgraph.store.catalog import BUILT_IN, Catalog, Sourced, read_catalog, thaw
from traitgraph.store.recorder import recover
from traitgraph.store.runs import Run
from traitgraph_graph.address import Address
from traitgraph_graph.migrate import migrate, pending, shipped
from traitgraph_graph.server.download import Distribution
from traitgraph_graph.server.private import PrivateServer
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")

DEFAULT_RUBRIC = "character"
_RESERVED = (IMPORTED, OFFLINE, claude.KIND)
PINNED = ("model", "deep_model", "effort")


class Workspace:
    def __init__(
        self,
        folder: Path,
        arguments: Mapping[str, object],
        on_progress: OnProgress,
        *,
        own_judge: Judge | None = None,
        client: Any = None,
        environment: Environment | None = None,
    ) -> None:
        self.folder = folder.resolve()
        self.root = self.folder if environment else find_root(folder)
        self.rubric_is_named = arguments.get("rubric") is not None
        self.settings = load_settings(self.root, arguments)
        self.environment = environment or Environment()
        self.on_progress = on_progress
        self.home = (self.environment.traitgraph_home or self.root / HOME).expanduser().resolve()
        distribution = Distribution(
            cache=self.environment.traitgraph_cache.expanduser().resolve(),
            mirror=self.environment.traitgraph_maven_mirror,
            ca_bundle=self.environment.ca_bundle,
            java_options=tuple(self.environment.traitgraph_java_options.split()),
        )
        self.server = PrivateServer(
            self.home, distribution, idle_minutes=self.settings.idle_minutes, on_progress=on_progress
        )
        if own_judge and (not own_judge.identity.kind.isidentifier() or own_judge.identity.kind in _RESERVED):
            raise InputError(f'"{own_judge.identity.kind}" cannot be a kind of judge. Use a plain name, like "regex".')
        self._own_judge = own_judge
        self._client = client
        self._connection: Store | None = None
        self._migrated = False

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._migrated = None, False

    @property
    def external(self) -> Address | None:
        given = self.environment
        if given.neo4j_uri is None:
            return None
        return Address(
            uri=given.neo4j_uri,
            username=given.neo4j_username,
            password=_revealed(given.neo4j_password),
            database=given.neo4j_database,
        )

    def make_home(self) -> None:
        self.home.mkdir(parents=True, exist_ok=True)
        ignore = self.home / ".gitignore"
        if not ignore.exists():
            # TRAITGRAPH_HOME may name a folder that also holds other things.
            ignore.write_text("/.gitignore\n/neo4j/\n/spool/\n", encoding="utf-8")

    def start_server(self, *, keep: bool = False, browser: bool = False) -> Address:
        if not self.server.exists:
            log.info("Creating a store in %s", self.home)
            self.make_home()
        return self.server.start(keep=keep, browser=browser)

    def connection(self) -> Store:
        """To the database, whether or not it holds a store."""
        if self._connection and not self.external and not self.server.process():
            self.close()
        self._connection = self._connection or Store(self.external or self.start_server())
        return self._connection

    def store(self) -> Store:
        """Created and migrated if need be, and holding every answer that was paid for."""
        store = self.connection()
        if not self._migrated:
            if len(migrate(store)) == len(shipped()) and self.external:
                log.info("Creating a store in the database at %s", self.external)
            self._migrated = True
        if any(self.home.glob("spool/*/*/")):
            catalog = read_catalog(store)
            recover(store, self.spool_folder(catalog), catalog.derivations())
        return store

    def existing_store(self) -> Store | None:
        """For commands that only read, and must not create one."""
        if not self._migrated:
            if not (self.external or self.server.exists):
                return None
            if len(pending(self.connection())) == len(shipped()):
                return None
        return self.store()

    def required_store(self) -> Store:
        if store := self.existing_store():
            return store
        raise InputError(f"there is no store in {self.external or self.root} yet. `traitgraph ingest FILE` makes one.")

    def spool_folder(self, catalog: Catalog) -> Path:
        """One for each store, so that answers are never applied to another."""
        return self.home / "spool" / catalog.store["id"]

    def open(self, choice: str | None = None) -> tuple[Store | None, Catalog, Sourced]:
        """The store if there is one, and the rubric. A broken rubric is reported before any server starts."""
        from_file = self.rubric_file(choice)
        store = self.existing_store()
        catalog = read_catalog(store)
        return store, catalog, from_file or self.rubric_named(choice or self.settings.rubric, catalog)

    def rubric_without_store(self, choice: str | None = None) -> Sourced:
        return self.rubric_file(choice) or self.rubric_named(choice or self.settings.rubric, Catalog())

    def rubric_file(self, choice: str | None = None) -> Sourced | None:
        """A name that is also a file or folder here means that one, unless it is built in."""
        choice = choice or self.settings.rubric
        if choice is None or choice in BUILTIN or (choice.isidentifier() and not Path(choice).exists()):
            return None
        path = Path(choice).expanduser()
        # Messages name the file as the user would.
        near = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return Sourced(load_rubric(near), str(path.resolve()))

    def rubric_named(self, name: str | None, catalog: Catalog) -> Sourced:
        if name is None:
            name = DEFAULT_RUBRIC if DEFAULT_RUBRIC in catalog.rubrics else next(iter(catalog.rubrics), DEFAULT_RUBRIC)
        elif name in BUILTIN:
            return self._built_in(name, catalog)
        registered = catalog.rubrics.get(name)
        if registered is None and name not in BUILTIN:
            known = sorted({*BUILTIN, *catalog.rubrics})
            advice = did_you_mean(name, known) or f" Give a path, or one of: {', '.join(known)}."
            raise InputError(f'there is no rubric "{name}".{advice}')
        if registered is None or registered.origin == BUILT_IN:
            return self._built_in(name, catalog)
        # The wording last used, as it now stands in its file if that is still on this machine.
        if Path(registered.origin).exists() and (rubric := load_rubric(Path(registered.origin))).name == name:
            return Sourced(rubric, registered.origin)
        return Sourced(registered.rubric, registered.origin)

    def _built_in(self, name: str, catalog: Catalog) -> Sourced:
        kept = catalog.rubrics[name].builtin_files if name in catalog.rubrics else None
        return Sourced(thaw(kept) if kept else load_builtin(name), BUILT_IN)

    @property
    def can_call_claude(self) -> bool:
        return self._client is not None or self.environment.has_credential

    @property
    def judge_is_named(self) -> bool:
        return self._own_judge is not None or self.settings.judge != "auto"

    def judge(self, catalog: Catalog) -> Judge | None:
        """Who would judge now. `None` under `--judge none`."""
        kind = self.settings.judge
        if self._own_judge or kind == "none":
            return self._own_judge
        if kind == OFFLINE or (kind == "auto" and not self.can_call_claude):
            return OfflineJudge(self.settings.filler_phrases)
        return self.claude(self.claude_identity(catalog))

    def claude_identity(self, catalog: Catalog, base: JudgeIdentity | None = None) -> JudgeIdentity:
        """Settings first, then `base`, then the models that the store first used, then today's defaults."""
        chosen = {
            name: getattr(self.settings, name) or getattr(base, name, None) or catalog.store.get(name)
            for name in PINNED
        }
        return replace(claude.DEFAULT, **{name: value for name, value in chosen.items() if value})

    def claude(self, identity: JudgeIdentity) -> claude.ClaudeJudge:
        connection = claude.Connection(
            api_key=_revealed(self.environment.anthropic_api_key),
            auth_token=_revealed(self.environment.anthropic_auth_token),
            base_url=self.environment.anthropic_base_url,
            timeout=self.settings.timeout,
            client=self._client,
        )
        prices = {
            model: Price(
                input=own.input,
                output=own.output,
                cache_read=own.input if own.cache_read is None else own.cache_read,
                cache_write=own.input if own.cache_write is None else own.cache_write,
            )
            for model, own in self.settings.prices.items()
        }
        return claude.ClaudeJudge(identity, connection, prices)

    def reference(self, catalog: Catalog, runs: Sequence[Run], rubric: str) -> JudgeIdentity:
        """The judge that a command which calls none compares with. It never depends on whether a key is set."""
        if self.judge_is_named and (named := self.judge(catalog)):
            return named.identity
        scoring = [run for run in runs if run.rubric == rubric and run.changed_at and not run.undone_by]
        latest_first = sorted(scoring, key=lambda run: run.changed_at or run.started_at, reverse=True)
        made = [run.identity for run in latest_first if run.identity]
        # The screen's scores are stale to any other judge, so it is the reference only where it is alone.
        other = next((identity for identity in made if identity.kind != OFFLINE), None)
        if other is None and made:
            return OfflineJudge(self.settings.filler_phrases).identity
        return other if other and other.kind != claude.KIND else self.claude_identity(catalog, other)


def _revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value().strip() if secret else None
