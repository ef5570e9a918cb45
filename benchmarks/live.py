"""Live play on loopback: `load` times moves on their way to the opponent, `kills` loses none.

Each runs on SQLite with one server, and on PostgreSQL with two, where a game's players are on
different servers. Every player has a connection for moves, and follows their game as the page does:
by a stream that carries their token, and that they open again whenever it ends. A game that ends
is replaced, and the first games are resigned at random moves so that the ends are spread out.
The peer is `/healthz`, asked through the same load: it is what HTTP alone costs. The clients, the
servers and the database all share the machine.

`load` runs its largest number of games again on a store that holds many finished games. Before each
load, one game is begun after a quiet spell, and its slowest request is timed.
"""

import argparse
import asyncio
import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import psutil
import uvloop
from tables import table

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests/support"))
from many_games import fill  # noqa: E402
from postgresql import Cluster, free_port, running_cluster  # noqa: E402

LINES, PACE, RAMP, SAMPLES, PAIRS = 60, 2.0, 30, 6, 50
QUIET_SECONDS, RETRY_SECONDS, STREAM_SECONDS = 3, 0.2, 15
LIMITS = "players=1e6,starts=1e6,address-games=1e6,address-streams=1e6"


class Server:
    """The light server's code, on a port that it keeps through a restart."""

    def __init__(self, store: str) -> None:
        self.port, self._store = free_port(), store
        self.start()

    def start(self) -> None:
        program = [sys.executable, "-c", "from doublecross.server.command import main; main()"]
        flags = ["--port", str(self.port), "--games", self._store, "--limit", LIMITS]
        command = [*program, ROOT / "checkpoints/bundle", *flags]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.process.stdout.readline()

    def kill(self) -> None:
        with self.process:
            self.process.kill()


@contextmanager
def site(kind: str, finished: int) -> Iterator[tuple[list[Server], Cluster | None]]:
    with ExitStack() as stack:
        cluster = stack.enter_context(running_cluster()) if kind == "PostgreSQL" else None
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        stores = [cluster.new_database()] * 2 if cluster else [f"{scratch}/games.db"]
        if finished:
            fill(stores[0], finished)
        servers = [Server(store) for store in stores]
        for server in servers:
            stack.callback(server.kill)
        yield servers, cluster


class Client:
    """One connection. It asks again until it is answered, as the page does."""

    def __init__(self, port: int) -> None:
        self.port, self.token = port, "none"
        self._pipes: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    def request(self, method: str, route: str, data: bytes = b"") -> bytes:
        head = f"{method} {route} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {self.token}\r\n"
        return f"{head}content-length: {len(data)}\r\n\r\n".encode() + data

    async def ask(self, method: str, route: str, **body: object) -> dict[str, Any]:
        data = json.dumps(body).encode() if body else b""
        while True:
            try:
                self._pipes = self._pipes or await asyncio.open_connection("127.0.0.1", self.port)
                reader, writer = self._pipes
                writer.write(self.request(method, route, data))
                got = await reader.readuntil(b"\r\n\r\n")
                answer = await reader.readexactly(int(got.split(b"content-length:")[1].split()[0]))
                if not got.startswith(b"HTTP/1.1 503"):
                    assert got.startswith(b"HTTP/1.1 200"), answer
                    return json.loads(answer)
            except (OSError, RuntimeError, asyncio.IncompleteReadError):
                self._pipes = None
            await asyncio.sleep(RETRY_SECONDS)


class Stream:
    """Notes when each version of a game first arrives, until its `task` is cancelled."""

    def __init__(self, player: Client, route: str) -> None:
        self.arrived: dict[int, float] = {}
        request = player.request("GET", f"{route}/events?seconds={STREAM_SECONDS}")
        self.task = asyncio.create_task(self._follow(player.port, request))

    async def _follow(self, port: int, request: bytes) -> None:
        while True:
            with suppress(OSError, RuntimeError, asyncio.IncompleteReadError):
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
                with closing(writer):
                    writer.write(request)
                    while (await reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 200"):
                        await self._read_chunks(reader)
                        writer.write(request)
            await asyncio.sleep(RETRY_SECONDS)

    async def _read_chunks(self, reader: asyncio.StreamReader) -> None:
        while size := int(await reader.readline() or b"0", 16):
            for rest in (await reader.readexactly(size + 2)).split(b"\nid: ")[1:]:
                self.arrived.setdefault(int(rest.partition(b"\n")[0]), perf_counter())
        await reader.readexactly(2)

    def time_of(self, version: int) -> float:
        return min((at for n, at in self.arrived.items() if n >= version), default=float("inf"))


@dataclass
class Tally:
    is_on: bool = True
    delays: list[tuple[float, float]] = field(default_factory=list)  # when it was due, and seconds
    acknowledged: dict[str, list[int]] = field(default_factory=dict)
    both_present: list[bool] = field(default_factory=list)  # in each move's answer


async def friends(ports: list[int]) -> dict[str, Client]:
    players = {"blue": Client(ports[0]), "red": Client(ports[-1])}
    for player in players.values():
        player.token = (await player.ask("POST", "/v1/players"))["token"]
    return players


async def first_game(ports: list[int]) -> float:
    """Its slowest request, in seconds. Its clock runs for several ticks of the servers' upkeep."""
    players, times = await friends(ports), []
    await asyncio.sleep(QUIET_SECONDS)

    async def ask(seat: str, route: str, **body: object) -> dict[str, Any]:
        asked = perf_counter()
        answer = await players[seat].ask("POST", route, **body)
        times.append(perf_counter() - asked)
        return answer

    game = await ask("blue", "/v1/games")
    route = f"/v1/games/{game['game']}"
    game = await ask("red", f"{route}/join", invitation=game["invitation"])
    for line in range(LINES):
        game = await ask(game["mover"], f"{route}/moves", move=line + 1, line=line)
        await asyncio.sleep(0.05)
    return max(times)


async def pair(ports: list[int], pace: float, start: float, tally: Tally, is_timed: bool) -> None:
    """Two friends who play one game after another. If timed, they keep to a schedule."""
    await asyncio.sleep(start)
    players, length = await friends(ports), random.randint(10, LINES)
    while tally.is_on:
        game = await players["blue"].ask("POST", "/v1/games")
        route = f"/v1/games/{game['game']}"
        game = await players["red"].ask("POST", f"{route}/join", invitation=game["invitation"])
        with ExitStack() as stack:
            heard = {seat: Stream(player, route) for seat, player in players.items()}
            for stream in heard.values():
                stack.callback(stream.task.cancel)
            sent, due = [], perf_counter() + pace
            for move, line in enumerate(random.sample(range(LINES), length), 1):
                await asyncio.sleep(due - perf_counter())
                if not tally.is_on:
                    break
                mover, other = game["mover"], "red" if game["mover"] == "blue" else "blue"
                game = await players[mover].ask("POST", f"{route}/moves", move=move, line=line)
                tally.acknowledged[game["game"]] = game["moves"]
                tally.both_present.append(len(game["present"]) == 2)
                sent.append((due, heard[other], game["version"]))
                due = due + pace if is_timed else perf_counter() + pace
            await asyncio.sleep(pace / 2)
            tally.delays += [(at, stream.time_of(version) - at) for at, stream, version in sent]
        if tally.is_on and length < LINES:
            await players["blue"].ask("POST", f"{route}/resign")
        length = LINES


async def load(servers: list[Server], games: int, seconds: float) -> list[object]:
    tally, ports, peer, memory = Tally(), [server.port for server in servers], [], []
    ramp, health, first = RAMP * games / 1000, Client(ports[0]), await first_game(ports)
    starts = (random.uniform(0, ramp) for _ in range(games))
    pairs = asyncio.gather(*(pair(ports, PACE, start, tally, True) for start in starts))
    await asyncio.sleep(ramp + 2 * PACE)
    begin, _ = perf_counter(), psutil.cpu_percent()
    for sample in range(1, SAMPLES + 1):
        while (asked := perf_counter()) < begin + seconds * sample / SAMPLES:
            await health.ask("GET", "/healthz")
            peer.append(perf_counter() - asked)
            await asyncio.sleep(0.05)
        memory.append(sum(psutil.Process(s.process.pid).memory_info().rss for s in servers) / 1e6)
    tally.is_on, busy = False, psutil.cpu_percent()
    await pairs
    delays = np.array([delay for at, delay in tally.delays if at >= begin]) * 1e3
    (p50, p99), bare = np.percentile(delays, [50, 99]), np.percentile(peer, 99) * 1e3
    times = f"{p50:.0f}", f"{p99:.0f}", f"{p99 / bare:.0f}×", f"{np.mean(delays <= 250):.2%}"
    seen = np.isinf(delays).sum(), f"{np.mean(tally.both_present):.1%}", f"{first * 1e3:.0f}"
    return [*times, *seen, f"{busy:.0f}%", f"{memory[0]:.0f}, {memory[-1]:.0f}"]


async def kills(servers: list[Server], cluster: Cluster | None, count: int) -> list[object]:
    """SIGKILL, to each server in turn. With PostgreSQL, every third is a crash of the database."""
    tally, ports = Tally(), [server.port for server in servers]
    pairs = asyncio.gather(*(pair(ports, 0.1, random.random(), tally, False) for _ in range(PAIRS)))
    for n in range(count):
        await asyncio.sleep(random.uniform(2, 3))
        victim = servers[n % len(servers)]
        stop, start = (
            (cluster.crash, cluster.start)
            if cluster and n % 3 == 2
            else (victim.kill, victim.start)
        )
        await asyncio.to_thread(stop)
        await asyncio.to_thread(start)
    tally.is_on = False
    await pairs
    reader, missing, timed_out = Client(ports[0]), 0, 0
    for game, moves in tally.acknowledged.items():
        stored = await reader.ask("GET", f"/v1/games/{game}")
        missing += sum(stored["moves"][n : n + 1] != [line] for n, line in enumerate(moves))
        timed_out += stored["reason"] == "time"
    return [count, f"{sum(map(len, tally.acknowledged.values())):,}", missing, timed_out]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["load", "kills"])
    parser.add_argument("--games", type=int, nargs="+", default=[1000])
    parser.add_argument("--finished", type=int, default=1_000_000, help="in the large store")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--stores", nargs="+", default=["SQLite", "PostgreSQL"])
    args = parser.parse_args()
    with suppress(ValueError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    def load_row(kind: str, games: int, finished: int) -> list[object]:
        with site(kind, finished) as (servers, _):
            figures = uvloop.run(load(servers, games, args.seconds))
        return [kind, f"{games:,}", f"{finished:,}", *figures]

    def kills_row(kind: str) -> list[object]:
        with site(kind, 0) as (servers, cluster):
            return [kind, PAIRS, *uvloop.run(kills(servers, cluster, args.kills))]

    if args.what == "load":
        sizes = [(games, 0) for games in args.games]
        sizes += [(max(args.games), args.finished)] if args.finished else []
        headings = ["Finished games stored", "Median, ms", "99th percentile"]
        headings += ["Over that of `/healthz`", "Within 250 ms", "Lost", "Both shown present"]
        headings += ["First game's slowest, ms", "Cores busy", "The servers' MB, first and last"]
        rows = (load_row(kind, *size) for kind in args.stores for size in sizes)
    else:
        headings = ["Kills", "Moves acknowledged", "Missing", "Games lost on time"]
        rows = (kills_row(kind) for kind in args.stores)
    table(["Store", "Games", *headings], rows)


if __name__ == "__main__":
    main()
