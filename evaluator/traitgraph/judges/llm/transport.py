"""Trouble on the way to a model's server, which is the same whichever SDK carries the call."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from math import isfinite

import httpx2

from traitgraph.judges.protocol import Unavailable

UNREADABLE = (AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)
"""The SDKs do not validate a 200. One that is not the API's fails wherever it is first used, with one of these."""

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
_SECONDS_TO_CONNECT = 10


@lru_cache(maxsize=16)
def address_of(base_url: httpx2.URL, path: str) -> str:
    """Return the address of a path on a server, which the SDKs would work out again for each call."""
    return str(base_url.copy_with(raw_path=base_url.raw_path + path.encode()))


def time_limit(seconds: float) -> httpx2.Timeout:
    """Return the limit for one call. A server that is not there is given up on sooner."""
    return httpx2.Timeout(seconds, connect=min(seconds, _SECONDS_TO_CONNECT))


def no_response(error: Exception, *, timed_out: bool, advice: str = "") -> Unavailable:
    """Explain an SDK's connection error. `advice` is added when the server was never reached."""
    if isinstance(error.__cause__, _NEVER_SENT):
        return Unavailable(cause=f"cannot connect to the API ({advice or error})")
    return Unavailable(
        cause="the API did not answer in time" if timed_out else "the connection broke", maybe_billed=True
    )


def unreadable(error: Exception) -> Unavailable:
    """Explain an error that came of reading a response."""
    return Unavailable(cause=f"the API's response cannot be read ({type(error).__name__}: {error})", maybe_billed=True)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a response asks the client to wait, if it does."""
    for header, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if isfinite(wait := float(headers[header]) * seconds):
                return max(0.0, wait)
    return None
