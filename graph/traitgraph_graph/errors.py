"""What can go wrong with the store, in words for the user."""


class TraitgraphError(Exception):
    """The work could not be done. It lives here, in the lowest layer, so that every error can share it."""


class StoreError(TraitgraphError):
    """The database cannot be reached, started or used."""


class QueryError(StoreError):
    """The database refused Cypher that the user wrote."""


class Unreachable(StoreError):
    """Nobody answers at the address, or not yet."""
