"""What a request's URL says of the bundle that is to answer it."""

from starlette.requests import Request

from ..core.errors import MoveError
from .schema import EXPECTED, Addressed


def addresses_in_query(request: Request) -> list[Addressed]:
    """The bundle and the board that a URL's query names. A key of the body is refused there."""
    if not request.scope["query_string"]:
        return []
    pairs = [(key.lower(), value) for key, value in request.query_params.multi_items()]
    for key, _ in pairs:
        if request.method == "POST" and key in EXPECTED.keys() - Addressed.model_fields.keys():
            raise MoveError(f"{key} goes in the body, and not in the URL")
    sides = {key: value for key, value in pairs if key in ("rows", "cols")}
    pairs += [("board", f"{sides.get('rows')}x{sides.get('cols')}")] if sides else []
    return [Addressed.model_validate({k: v}) for k, v in pairs if k in ("bundle", "board")]
