"""What can go wrong with the store, in words for the user."""


class TraitgraphError(Exception):
    """The work could not be done. It lives here, in the lowest layer, so that every error can share it."""


class StoreError(TraitgraphError):
    """The database cannot be reached, started or used."""


class QueryError(StoreError):
    """The database refused Cypher that the user wrote."""


class Unreachable(StoreError):
    """Nobody answers at the address, or not yet."""


class DiskFull(StoreError):
    """A disk has too little room left to write safely."""


class DatabaseFailed(StoreError):
    """The server answers, but its database has failed, and waiting will not bring it back."""

    def __init__(self, address: str, cause: str) -> None:
        super().__init__(
            f"the database at {address} has failed: {cause.rstrip('.')}. What it had committed is kept. Once the "
            "cause is gone its server needs a restart, which `traitgraph status` gives the private one."
        )
        self.cause = cause
