"""Why a live route says no. Each kind has its HTTP status."""

from typing import ClassVar

from ...core.errors import DoublecrossError


class RefusedError(DoublecrossError):
    status: ClassVar[int]
    headers: ClassVar[dict[str, str]] = {}


class NoPlayerError(RefusedError):
    status, headers = 401, {"www-authenticate": "Bearer"}


class NotYoursError(RefusedError):
    status = 403


class NoGameError(RefusedError):
    status = 404


class ConflictError(RefusedError):
    """A change that the game, as it now stands, does not allow."""

    status = 409


class LimitError(RefusedError):
    status, headers = 429, {"retry-after": "60"}


class StoreDownError(RefusedError):
    status, headers = 503, {"retry-after": "1"}
