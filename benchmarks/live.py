"""Live play on loopback: `load` times moves on their way to the opponent, `kills` loses none.

Each runs on SQLite with one server, and on PostgreSQL with two, where a game's players are on
different servers. Every player holds a stream of events and a connection for moves. A game that
ends is replaced, and the first games are resigned at random moves so that the ends are spread out.
The peer is `/healthz`, asked through the same load: it is what HTTP alone costs. The clients, the
servers and the database all share the machine.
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
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import product, starmap
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import psutil
import uvloop
from tables import table

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests/support"))
from postgresql import Cluster, free_port, running_cluster  # noqa: E402

LINES, PACE, RAMP, SAMPLES = 60, 2.0, 30, 6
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
def site(kind: str) -> Iterator[tuple[list[Server], Cluster | None]]:
    with ExitStack() as stack:
        cluster = stack.enter_context(running_cluster()) if kind == "PostgreSQL" else None
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        stores = [cluster.new_database()] * 2 if cluster else [f"{scratch}/games.db"]
        servers = [Server(store) for store in stores]
        for server in servers:
            stack.callback(server.kill)
        yield servers, cluster


class Client:
    """One connection. It asks again until it is answered, as the page does."""

    def __init__(self, port: int) -> None:
        self.port, self.token, self.repeats = port, "none", 0
        self._pipes: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, method: str, route: str, **body: object) -> dict[str, Any]:
        data = json.dumps(body).encode() if body else b""
        head = f"{method} {route} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {self.token}\r\n"
        while True:
            try:
                self._pipes = self._pipes or await asyncio.open_connection("127.0.0.1", self.port)
                reader, writer = self._pipes
                writer.write(f"{head}content-length: {len(data)}\r\n\r\n".encode() + data)
                got = await reader.readuntil(b"\r\n\r\n")
                answer = await reader.readexactly(int(got.split(b"content-length:")[1].split()[0]))
                if not got.startswith(b"HTTP/1.1 503"):
                    assert got.startswith(b"HTTP/1.1 200"), answer
                    return json.loads(answer)
            except (OSError, RuntimeError, asyncio.IncompleteReadError):
                self._pipes = None
            self.repeats += 1
            await asyncio.sleep(0.2)


class Stream(asyncio.Protocol):
    """Notes when each version of a game arrives."""

    def __init__(self) -> None:
        self.arrived: dict[int, float] = {}

    def data_received(self, data: bytes) -> None:
        for rest in data.split(b"\nid: ")[1:]:
            self.arrived[int(rest.partition(b"\n")[0])] = perf_counter()

    def time_of(self, version: int) -> float:
        return min((at for n, at in self.arrived.items() if n >= version), default=float("inf"))


@dataclass
class Tally:
    is_on: bool = True
    delays: list[tuple[float, float]] = field(default_factory=list)  # when it was due, and seconds
    acknowledged: dict[str, list[int]] = field(default_factory=dict)
    clients: list[Client] = field(default_factory=list)


async def pair(ports: list[int], pace: float, start: float, tally: Tally, streams: bool) -> None:
    """Two friends who play one game after another."""
    await asyncio.sleep(start)
    players = {"blue": Client(ports[0]), "red": Client(ports[-1])}
    tally.clients += players.values()
    for player in players.values():
        player.token = (await player.ask("POST", "/v1/players"))["token"]
    length = random.randint(10, LINES)
    while tally.is_on:
        game = await players["blue"].ask("POST", "/v1/games")
        route = f"/v1/games/{game['game']}"
        game = await players["red"].ask("POST", f"{route}/join", invitation=game["invitation"])
        with ExitStack() as stack:
            heard = {seat: Stream() for seat in players}
            for seat, player in players.items() if streams else ():
                connect = asyncio.get_running_loop().create_connection
                link, _ = await connect(lambda s=heard[seat]: s, "127.0.0.1", player.port)
                link.write(f"GET {route}/events HTTP/1.1\r\nhost: x\r\n\r\n".encode())
                stack.callback(link.close)
            sent, due = [], perf_counter() + pace
            for move, line in enumerate(random.sample(range(LINES), length), 1):
                await asyncio.sleep(due - perf_counter())
                if not tally.is_on:
                    break
                mover, other = game["mover"], "red" if game["mover"] == "blue" else "blue"
                game = await players[mover].ask("POST", f"{route}/moves", move=move, line=line)
                tally.acknowledged[game["game"]] = game["moves"]
                sent.append((due, heard[other], game["version"]))
                due = due + pace if streams else perf_counter() + pace
            await asyncio.sleep(pace / 2)
            tally.delays += [(at, stream.time_of(version) - at) for at, stream, version in sent]
        if tally.is_on and length < LINES:
            await players["blue"].ask("POST", f"{route}/resign")
        length = LINES


async def load(servers: list[Server], games: int, seconds: float) -> list[object]:
    tally, ports, peer, memory = Tally(), [server.port for server in servers], [], []
    ramp, health = RAMP * games / 1000, Client(ports[0])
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
    return [*times, np.isinf(delays).sum(), f"{busy:.0f}%", f"{memory[0]:.0f}, {memory[-1]:.0f}"]


async def kills(servers: list[Server], cluster: Cluster | None, count: int) -> list[object]:
    """SIGKILL, to each server in turn. With PostgreSQL, every third is a crash of the database."""
    tally, ports = Tally(), [server.port for server in servers]
    pairs = asyncio.gather(*(pair(ports, 0.1, random.random(), tally, False) for _ in range(50)))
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
    parser.add_argument("--games", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--stores", nargs="+", default=["SQLite", "PostgreSQL"])
    args = parser.parse_args()
    with suppress(ValueError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    def row(kind: str, games: int) -> list[object]:
        with site(kind) as (servers, cluster):
            job = load(servers, games, args.seconds) if is_load else kills(servers, cluster, 20)
            return [kind, f"{games:,}", *uvloop.run(job)]

    if is_load := args.what == "load":
        headings = ["Median, ms", "99th percentile", "Over that of `/healthz`", "Within 250 ms"]
        headings += ["Lost", "Cores busy", "The servers' MB, first and last"]
    else:
        headings = ["Kills", "Moves acknowledged", "Missing", "Games lost on time"]
    jobs = product(args.stores, args.games if is_load else [50])
    table(["Store", "Games", *headings], starmap(row, jobs))


if __name__ == "__main__":
    main()
