"""A connection to Neo4j that runs the statements in `cypher/` by name."""

import errno
import logging
import pickle
import re
import ssl
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from itertools import islice
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any, NamedTuple, TypeAlias, TypeVar

import neo4j
from neo4j.exceptions import AuthError, ClientError, ConfigurationError, DriverError, Neo4jError

from traitgraph_graph.address import Address
from traitgraph_graph.errors import DatabaseFailed, DiskFull, QueryError, StoreError, Unreachable
from traitgraph_graph.values import plain

Row: TypeAlias = dict[str, Any]
T = TypeVar("T")

_CONDITION = "true /* where */"
_RETRY_SECONDS = 30
_ROWS_AT_ONCE = 1_000
_BYTES_IN_MEMORY = 2**20
_AFTER_A_PANIC = re.compile("encountered a critical error|Could not append transaction|No space left on device")
_ADDRESS = re.compile(
    r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[\da-f:.]+\])(:([1-5]?\d{1,4}|6[0-4]\d{3}|65[0-5]\d\d))?([/?].*)?", re.I
)

# The driver logs each retry as a warning; what matters reaches the user as a StoreError.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class CypherFilter(NamedTuple):
    """What narrows a statement to some messages: Cypher about the evaluation `e`, and the parameters that it uses."""

    condition: str | None
    parameters: Mapping[str, object]


@cache
def statement(name: str) -> str:
    """Return the text of a file in `cypher/`, such as `runs/list`, as plain Cypher.

    What several statements need stands once in `cypher/shorthand/`, and is written as a call, such as
    `on_scale(e, trait)`. There `#2` stands for the last argument, and `#1` for all before it.
    """
    return _spelled_out(_text_of(name))


def _text_of(name: str) -> str:
    return (files("traitgraph_graph") / "cypher" / f"{name}.cypher").read_text(encoding="utf-8")


def _spelled_out(cypher: str) -> str:
    def replaced(call: re.Match[str]) -> str:
        first, _, last = call[2].rpartition(", ")
        # The first line says what the shorthand is for.
        body = _text_of(f"shorthand/{call[1]}").partition("\n")[2].strip()
        return _spelled_out(body.replace("#1", first).replace("#2", last))

    return re.sub(rf"\b({'|'.join(statements_in('shorthand'))})\(([^()]*)\)", replaced, cypher)


def statements_in(folder: str) -> list[str]:
    """Return the names of the statements in one folder of `cypher/`."""
    found = (files("traitgraph_graph") / "cypher" / folder).iterdir()
    return sorted(each.name.removesuffix(".cypher") for each in found if each.name.endswith(".cypher"))


def narrowed(cypher: str, where: str | None) -> str:
    """Return the Cypher with a condition in the place that is marked for one."""
    return cypher.replace(_CONDITION, f"(\n{where}\n)") if where else cypher


class Transaction:
    """An open transaction, in which statements are run as on a `Store`."""

    def __init__(self, transaction: neo4j.ManagedTransaction) -> None:
        self._transaction = transaction

    def write(self, name: str, /, **parameters: object) -> list[Row]:
        """Run a statement, and return its rows."""
        return self.run_text(statement(name), parameters)

    read = write

    def run_text(self, cypher: str, parameters: Mapping[str, object]) -> list[Row]:
        """Run Cypher that has no name, and return its rows."""
        return _rows(self._transaction.run(cypher, dict(parameters)))


class Store:
    """A connection to one database. Whatever goes wrong is raised as a `StoreError` in words for the user.

    `before_write` is called before each write, and may refuse it by raising.
    """

    def __init__(self, address: Address, *, before_write: Callable[[], None] = lambda: None) -> None:
        self.address = address
        self.has_failed = False
        """Whether the database has been seen to fail, so that only a restart of its server can help."""
        self._before_write = before_write
        if not _ADDRESS.fullmatch(address.uri):
            raise self._no_address()
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=None if address.password is None else (address.username, address.password),
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=10,
                max_transaction_retry_time=_RETRY_SECONDS,
                liveness_check_timeout=30,
            )
        try:
            # Not a managed transaction, which would retry for a while before saying that nobody is there.
            with self._explained(), self.session(neo4j.READ_ACCESS) as session:
                session.run("RETURN 1").consume()
        except BaseException:
            self._driver.close()
            raise

    def close(self) -> None:
        """Close every connection to the server."""
        # The driver also closes a connection that another thread is sending on, such as one of the app's requests or
        # a pass beside a command that has failed. The send pins the buffer, so no goodbye can be added to it.
        with suppress(BufferError):
            self._driver.close()

    def session(self, mode: str = neo4j.WRITE_ACCESS, fetch_size: int = _ROWS_AT_ONCE) -> neo4j.Session:
        """Open a session of the driver's."""
        # Shared bookmarks let a read on a cluster's follower see this process's writes.
        return self._driver.session(
            database=self.address.database,
            default_access_mode=mode,
            fetch_size=fetch_size,
            bookmark_manager=self._driver.execute_query_bookmark_manager,
        )

    def read(self, name: str, within: CypherFilter | None = None, /, **parameters: object) -> list[Row]:
        """Run a statement in read mode, narrowed by `within`, which may hold the user's own Cypher."""
        where, values = (within.condition, {**within.parameters, **parameters}) if within else (None, parameters)
        cypher = narrowed(statement(name), where)
        with self._explained(users=bool(where)), self.session(neo4j.READ_ACCESS) as session:
            try:
                # One round trip, where a managed transaction takes three. Only that kind is retried, though.
                return _rows(session.run(cypher, dict(values)))
            except (Neo4jError, DriverError) as error:
                if not error.is_retryable():
                    raise
            return session.execute_read(lambda transaction: Transaction(transaction).run_text(cypher, values))

    def stream(self, name: str, within: CypherFilter | None = None, /, **parameters: object) -> Iterator[Row]:
        """Run a statement as `read` does, for more rows than fit in memory, with times as `datetime`.

        The rows wait in a temporary file, so the driver can retry the whole read, and no transaction stays open.
        """
        return self._spooled(name, within, parameters, _plain_row, _ROWS_AT_ONCE)

    def stream_as_sent(self, name: str, within: CypherFilter | None = None, /, **parameters: object) -> Iterator[Row]:
        """Run a statement as `stream` does, where each row is large and holds only lists, texts and numbers."""
        return self._spooled(name, within, parameters, dict, 1)

    def stream_once(self, name: str, /, **parameters: object) -> Iterator[Row]:
        """Stream a statement's rows straight from the server that takes writes, with no retry and no conversion."""
        with self._explained(), self.session() as session:
            yield from map(dict, session.run(statement(name), parameters))

    def last_commit(self) -> frozenset[str]:
        """Return a value that changes whenever anyone commits to the database."""
        with self._explained(), self.session() as session:
            session.run("RETURN 1").consume()
            return session.last_bookmarks().raw_values

    def _spooled(
        self,
        name: str,
        within: CypherFilter | None,
        parameters: Mapping[str, object],
        as_row: Callable[[neo4j.Record], Row],
        rows_at_once: int,
    ) -> Iterator[Row]:
        where, values = (within.condition, {**within.parameters, **parameters}) if within else (None, parameters)
        with SpooledTemporaryFile(_BYTES_IN_MEMORY) as file:

            def read_into_file(transaction: neo4j.ManagedTransaction) -> int:
                file.seek(0)
                rows, pages = map(as_row, transaction.run(narrowed(statement(name), where), dict(values))), 0
                while page := list(islice(rows, rows_at_once)):
                    pickle.dump(page, file)
                    pages += 1
                return pages

            with self._explained(users=bool(where)), self.session(fetch_size=max(20, rows_at_once)) as session:
                pages = session.execute_read(read_into_file)
            file.seek(0)
            for _ in range(pages):
                yield from pickle.load(file)

    def write(self, name: str, /, **parameters: object) -> list[Row]:
        """Run a statement in a write transaction of its own."""
        return self.transact(lambda transaction: transaction.write(name, **parameters))

    def transact(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one write transaction. After a deadlock or a failover it is run again from the start."""
        self._before_write()
        with self._explained(), self.session() as session:
            return session.execute_write(lambda transaction: work(Transaction(transaction)))

    def query(
        self, cypher: str, parameters: Mapping[str, object], *, write: bool = False, timeout: float | None = None
    ) -> Iterator[Row]:
        """Stream the rows of the user's own Cypher. The server, not a search for keywords, enforces read mode."""
        if write:
            self._before_write()
        with self._explained(users=True), self.session(neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS) as session:
            yield from map(_plain_row, session.run(neo4j.Query(cypher, timeout=timeout), dict(parameters)))

    @contextmanager
    def _explained(self, *, users: bool = False) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise StoreError(
                f'Neo4j at {self.address} refused the user "{self.address.username}" and its password. '
                "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except ConfigurationError as error:
            raise self._no_address() from error
        except Neo4jError as error:
            raise self._refusal(error, users=users) from error
        except (DriverError, OSError) as error:
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise DiskFull(
                    f"the disk that holds {gettempdir()} is full. All that was stored is kept. "
                    "Free some room or set TMPDIR, then run the command again."
                ) from error
            if failure := _tls_failure(error):
                raise StoreError(
                    f"no encrypted connection to Neo4j at {self.address} could be made ({failure}). In the address, "
                    "+s needs a certificate that this machine trusts, +ssc takes a self-signed one, and a server "
                    "without TLS needs neither."
                ) from error
            raise Unreachable(
                f"cannot reach Neo4j at {self.address}. Check that it is running and that the address is right."
            ) from error

    def _no_address(self) -> StoreError:
        return StoreError(f'NEO4J_URI "{self.address}" is not an address like bolt://localhost:7687.')

    def _refusal(self, error: Neo4jError, *, users: bool) -> StoreError:
        code = error.code or ""
        if code.endswith("DatabaseNotFound"):
            return StoreError(
                f'Neo4j at {self.address} has no database "{self.address.database}". Check NEO4J_DATABASE.'
            )
        panicked = not isinstance(error, ClientError) and _AFTER_A_PANIC.search(error.message or "")
        unavailable = code.endswith("DatabaseUnavailable")
        if (panicked or unavailable) and (cause := self._cause_of_failure() or (panicked and error.message)):
            self.has_failed = True
            return DatabaseFailed(str(self.address), cause)
        if unavailable:
            return Unreachable(f"Neo4j at {self.address} is not ready: {error.message}")
        if users and code.endswith("Statement.AccessMode"):
            return QueryError("this Cypher would write, and only `traitgraph query --write` may. Nothing was changed.")
        if users and "TransactionTimedOut" in code:
            return StoreError("the query reached its time limit and was ended. Give it longer with --timeout.")
        if users and isinstance(error, ClientError):
            return QueryError(f"Neo4j refused the Cypher: {error.message}")
        return StoreError(f"Neo4j at {self.address} answered: {error.message}")

    def _cause_of_failure(self) -> str | None:
        """Return what the server says is wrong with the database, if it says anything."""
        with suppress(Neo4jError, DriverError, OSError), self._driver.session(database="system") as session:
            rows = session.run(statement("health/failure"), name=self.address.database).data()
            return str(rows[0]["cause"]) if rows else None
        return None


def _rows(result: neo4j.Result) -> list[Row]:
    keys = result.keys()
    return [dict(zip(keys, record, strict=True)) for record in result]


def _plain_row(record: neo4j.Record) -> Row:
    return {key: plain(value) for key, value in dict(record).items()}


def _tls_failure(error: BaseException | None) -> ssl.SSLError | None:
    """Return the TLS error behind one of the driver's, which wraps it in others and in groups."""
    if error is None or isinstance(error, ssl.SSLError):
        return error
    behind = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__ or error.__context__]
    return next(filter(None, map(_tls_failure, behind)), None)
