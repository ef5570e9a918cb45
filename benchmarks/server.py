"""Both servers under 64 clients on loopback: start-up, errors, latency and memory.

Each client keeps one connection, and asks for the next move as soon as it has the last. Every
answer is checked. The light server is installed alone, in a new virtual environment. The peer is
`doublecross serve`, and each one's `/healthz` shows what HTTP alone costs. The clients share the
machine with the server. Arguments go to both.
"""

import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from urllib.parse import urlsplit
from urllib.request import urlopen

import numpy as np
import psutil
from tables import table

from doublecross.arena.ladder.directory import Ladder
from doublecross.env import format_position
from doublecross.export.bundle_specs import open_bundle
from doublecross.export.parity import varied_positions

CLIENTS, SECONDS, PEER_SECONDS, SAMPLES = 64, 20, 5, 6

Load = tuple[float, list[object]]


@dataclass(frozen=True)
class Call:
    request: bytes
    is_right: Callable[[dict], bool]


def move_calls() -> list[Call]:
    ladder, calls = Ladder.shipped(), []
    positions = varied_positions(ladder.board, 20_000)
    for seed, (row, lead) in enumerate(zip(positions.lines, positions.lead.tolist(), strict=True)):
        lines, bot = format_position(row), ladder.levels[seed % len(ladder.levels)].name
        body = json.dumps({"bot": bot, "lines": lines, "lead": lead, "seed": seed})
        head = f"POST /v1/move HTTP/1.1\r\nhost: localhost\r\ncontent-length: {len(body)}\r\n\r\n"
        calls.append(Call((head + body).encode(), lambda got, s=lines: s[got["line"]] == "0"))
    return calls


async def client(port: int, calls: list[Call], end: float, times: list[float]) -> int:
    """Return the number of errors. A lost connection ends the benchmark."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    errors = 0
    while (start := perf_counter()) < end:
        call = random.choice(calls)
        writer.write(call.request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        times.append(perf_counter() - start)
        errors += not (head.startswith(b"HTTP/1.1 200") and call.is_right(json.loads(body)))
    writer.close()
    return errors


async def load(port: int, calls: list[Call], seconds: float, server: int) -> Load:
    """Requests a second, and the rest of a row of the table."""
    times: list[float] = []
    start = perf_counter()
    clients = asyncio.gather(*(client(port, calls, start + seconds, times) for _ in range(CLIENTS)))
    memory = []
    for _ in range(SAMPLES):
        await asyncio.sleep(seconds / SAMPLES)
        processes = [psutil.Process(server), *psutil.Process(server).children()]
        memory.append(sum(process.memory_info().rss for process in processes) / 2**20)
    errors = sum(await clients)
    p50, p99 = np.percentile(times, [50, 99]) * 1e3
    rest = [f"{p50:.0f}, {p99:.0f}", errors, f"{memory[0]:.0f}, {memory[-1]:.0f}"]
    return len(times) / (perf_counter() - start), rest


def install_light(scratch: Path) -> Path:
    """Return its command."""
    source = Path(__file__).parents[1] / "export/runtime"
    venv.create(scratch / "venv", with_pip=True)
    subprocess.check_call([scratch / "venv/bin/pip", "install", "--quiet", f"{source}[server]"])
    size = sum(file.lstat().st_size for file in (scratch / "venv/lib").rglob("*"))
    print(f"The light server takes {size / 1e6:.0f} MB installed, with pip.\n")
    return scratch / "venv/bin/doublecross-serve"


def measure(command: list[object], nothing_compiled: str) -> tuple[float, dict[str, Load]]:
    """The seconds until it first lists its bots, and the load on each route."""
    request = b"GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n"
    health, moves = [Call(request, lambda got: got["status"] == "ok")], move_calls()
    started, first = perf_counter(), os.environ | {"NUMBA_CACHE_DIR": nothing_compiled}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=first) as server:
        try:
            url = server.stdout.readline().split()[2]
            urlopen(f"{url}v1/bots").close()
            start_up, port = perf_counter() - started, urlsplit(url).port
            for _ in range(2):  # connections stay with whichever workers had started by then
                asyncio.run(load(port, moves, 4, server.pid))
            return start_up, {
                "/healthz": asyncio.run(load(port, health, PEER_SECONDS, server.pid)),
                "/v1/move": asyncio.run(load(port, moves, SECONDS, server.pid)),
            }
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in open_bundle("shipped").files.items():
            Path(scratch, name).write_bytes(data)
        commands = {
            "`doublecross serve`": [sys.executable, "-m", "doublecross.scripts", "serve"],
            "The light server": [install_light(Path(scratch))],
        }
        flags = [scratch, "--port", "0", *sys.argv[1:]]
        found = {name: measure([*command, *flags], scratch) for name, command in commands.items()}
    rows, peer = [], next(iter(found.values()))[1]["/v1/move"][0]
    for name, (start_up, routes) in found.items():
        (health, _), (rate, rest) = routes.values()
        rows.append(
            [name, f"{start_up:.1f}", f"{rate:,.0f} ({rate / peer:.2f}×)", *rest, f"{health:,.0f}"]
        )
    headings = "First start, s", "Moves a second", "Median and 99th percentile, ms", "Wrong"
    table(["", *headings, "MB, first and last", "`/healthz` a second"], rows)


if __name__ == "__main__":
    main()
