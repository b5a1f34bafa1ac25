"""How the fake's rules refuse a request."""

from collections.abc import Collection

from tests.fake_claude.replies import Error


class Rejection(Exception):
    def __init__(self, cause: str, status: int = 400) -> None:
        super().__init__(cause)
        self.error = Error(status, cause)


def require(condition: object, cause: str, status: int = 400) -> None:
    if not condition:
        raise Rejection(cause, status)


def require_fields(given: object, where: str, required: Collection[str], optional: Collection[str] = ()) -> None:
    require(isinstance(given, dict), f"{where}: must be an object")
    for key in required:
        require(key in given, f"{where}.{key}: field required")
    for key in given:
        require(key in required or key in optional, f"{where}.{key}: extra inputs are not permitted")
