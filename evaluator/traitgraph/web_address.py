"""Checks on the address and the key of any server that is called over HTTP."""

from urllib.parse import urlsplit


def is_web_address(text: str) -> bool:
    """Say whether a request could be sent to this address."""
    # Here, so that a command which calls nobody does not wait for it.
    import httpx2

    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host)


def host_of(address: str) -> str:
    """Return an address's host and port, without any user or password."""
    return urlsplit(address).netloc.rpartition("@")[2].lower()


def fits_a_header(key: str) -> bool:
    """Say whether a key can be sent. The error for one that cannot would quote it."""
    return key.isascii() and key.isprintable()
