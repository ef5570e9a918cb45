"""A network's kind and size. Apart from the network, so that configs are read without torch."""

from dataclasses import asdict, dataclass, replace

from doublecross.core.errors import DoublecrossError, quote

SIZE_LIMITS = {"width": 512, "layers": 32, "global_width": 2048}


@dataclass(frozen=True)
class Shape:
    """`width` is that of each chain's vector, and `global_width` of the whole position's."""

    width: int = 48
    layers: int = 3
    global_width: int = 48
    architecture: str = "win-graph"

    def __post_init__(self) -> None:
        for name, limit in SIZE_LIMITS.items():
            value = getattr(self, name)
            if not isinstance(value, int) or not 1 <= value <= limit:
                raise DoublecrossError(
                    f"network.{name} must be from 1 to {limit}, got {quote(value)}"
                )


@dataclass(frozen=True)
class NetworkShape:
    """The `Shape` that a run asks for. A key left unset is its stored network's, or the usual."""

    width: int | None = None
    layers: int | None = None
    global_width: int | None = None
    architecture: str | None = None

    def __post_init__(self) -> None:
        self.over(Shape())

    def over(self, base: Shape) -> Shape:
        return replace(base, **{k: v for k, v in asdict(self).items() if v is not None})
