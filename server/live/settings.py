"""What the operator chooses for live play."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Limits:
    """One address may be a whole school, so its limits are far above one player's.

    Attributes:
        players: New players in an hour, for an address.
        starts: Games started or sought in an hour, for an address.
        recoveries: Recovery codes tried in an hour, for an address.
        games: Open games, for a token.
        streams: Open streams of events, for a token at one worker.
    """

    players: int = 100
    starts: int = 2000
    recoveries: int = 100
    games: int = 20
    address_games: int = 500
    streams: int = 10
    address_streams: int = 200


@dataclass(frozen=True)
class Settings:
    """`store` is a SQLite file or a PostgreSQL URL. A game waits `wait_seconds` for a friend."""

    store: str
    move_seconds: int = 60
    wait_seconds: int = 3600
    limits: Limits = field(default_factory=Limits)
