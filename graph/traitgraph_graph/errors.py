"""What can go wrong with the store, in words for the user."""


class StoreError(Exception):
    """The database cannot be reached, started or used."""


class QueryError(StoreError):
    """The database refused Cypher that the user wrote."""


class Unreachable(StoreError):
    """Nobody answers at the address, or not yet."""
