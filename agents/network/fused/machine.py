"""Running a program of `program.py`, forwards or backwards.

Torch takes a batch through one operation at a time, and for such narrow layers spends most of its
time outside the products. This takes a few positions through the whole network while their rows
are in the cache. The products are written here in vector instructions, because BLAS is at a third
of their speed on matrices this small.

A *register* is a matrix with a row for each chain, joint or position of those few. Its rows and
its width are padded with zeros to whole tiles. All of them lie in one flat array.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from doublecross.env.jit import compiled, compiles_for

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Index = NDArray[np.int32]

LANES, _TILE_ROWS = (16, 8) if compiles_for("avx512f") else (8, 4)
"""The numbers in a vector. A tile is three vectors wide, and as tall as the processor can hold."""
PART = 16
"""How many positions go through together."""

CHAINS, JOINTS, POSITIONS = range(3)
PRODUCT, COPY, SPREAD, COLLECT, RELU, NORMALISE = range(6)
ONES = 3  # the first registers are each kind's features, and then a column of ones for each kind
_INPUTS = 6
_EPSILON = np.float32(1e-5)  # torch's, in a layer norm


class Code(NamedTuple):
    """
    Attributes:
        registers: `[R, 3]`: each one's kind, width, and padded width.
        steps: `[S, 7]`: the operation; its target and its source; where a product's weights lie,
            and their transpose; and whether, in each direction, what it writes to holds a sum yet.
        heads: The registers that are given out: by kind of line, or one number a position.
    """

    registers: Ints
    steps: Ints
    heads: Ints


class Rows(NamedTuple):
    """A batch's features. `starts` `[N + 1, 2]` has each position's first chain and first joint."""

    chains: Floats
    joints: Floats
    overall: Floats
    kinds: Floats
    ends: Index
    position: Index
    chain_of: Index
    starts: Ints


_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def _vector_at(builder: Any, address: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(address, [offset]), _VECTOR.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def _address(_: Any, array: Any, offset: Any) -> Any:
    """Of an element of a flat array. Unlike a view, it costs no count of references."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.gep(
            context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]]
        )

    return types.CPointer(types.float32)(array, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def _add_row(_: Any, target: Any, source: Any, width: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        target, source, width = arguments
        with cgutils.for_range_slice(builder, width.type(0), width, width.type(LANES)) as (at, _):
            places = [_vector_at(builder, row, at) for row in (target, source)]
            total = builder.fadd(*(builder.load(place, align=4) for place in places))
            builder.store(total, places[0], align=4)

    return types.void(target, source, types.int64), build


def _tile(vectors: int) -> Any:
    """One tile of `_multiply`, so many vectors wide, summed in the processor's registers."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        out, a, b, width, depth, down, across, adds = arguments
        number, zero = width.type, ir.Constant(_VECTOR, None)
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fma = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)

        def vector(matrix: Any, row: Any, column: int) -> Any:
            offset = builder.add(builder.mul(row, width), number(column * LANES))
            return _vector_at(builder, matrix, offset)

        cells = [(row, column) for row in range(_TILE_ROWS) for column in range(vectors)]
        sums = {cell: cgutils.alloca_once_value(builder, zero) for cell in cells}
        with builder.if_then(adds):
            for (row, column), total in sums.items():
                builder.store(builder.load(vector(out, number(row), column), align=4), total)
        with cgutils.for_range(builder, depth) as loop:
            right = [builder.load(vector(b, loop.index, c), align=4) for c in range(vectors)]
            column_of_a = builder.gep(a, [builder.mul(loop.index, across)])
            for row in range(_TILE_ROWS):
                left = builder.load(builder.gep(column_of_a, [builder.mul(number(row), down)]))
                left = builder.insert_element(zero, left, number(0))
                left = builder.shuffle_vector(left, zero, first_lane)
                for column, factor in enumerate(right):
                    total = sums[row, column]
                    builder.store(builder.call(fma, [left, factor, builder.load(total)]), total)
        for (row, column), total in sums.items():
            builder.store(builder.load(total), vector(out, number(row), column), align=4)

    def typed(
        _: Any, out: Any, a: Any, b: Any, width: Any, depth: Any, down: Any, across: Any, adds: Any
    ) -> Any:
        return types.void(out, a, b, *[types.int64] * 4, types.boolean), build

    return intrinsic(typed)


_narrow_tile, _middling_tile, _wide_tile = map(_tile, (1, 2, 3))


@intrinsic  # type: ignore[untyped-decorator]
def _on(_: Any, address: Any, offset: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [arguments[1]])

    return address(address, types.int64), build


@compiled
def _multiply(
    out: Any, a: Any, b: Any, rows: int, width: int, depth: int, down: int, across: int, adds: bool
) -> None:
    """`out` `[rows, width]` becomes, or gains, `a @ b`. `down` and `across` are `a`'s strides."""
    for row in range(0, rows, _TILE_ROWS):
        left, column = _on(a, row * down), 0
        while column < width:
            vectors = (width - column) // LANES
            tile = _on(out, row * width + column), left, _on(b, column), width, depth, down, across
            if vectors == 1:
                _narrow_tile(*tile, adds)
            elif vectors in (2, 4):
                vectors = 2
                _middling_tile(*tile, adds)
            else:
                vectors = 3
                _wide_tile(*tile, adds)
            column += vectors * LANES


@compiled
def multiply_each(out: Floats, a: Floats, b: Floats, down: int, across: int) -> None:
    """`[K, rows, width]`, from as many matrices of `a` and `b`. All sizes are whole tiles."""
    count, rows, width = out.shape
    for each in range(count):
        matrices = _address(out[each], 0), _address(a[each], 0), _address(b[each], 0)
        _multiply(*matrices, rows, width, b.shape[1], down, across, False)


@compiled
def _clear(register: Any, size: int) -> None:
    for at in range(size):
        register[at] = 0


@compiled
def _link(chains: Any, others: Any, index: Index, first: int, width: int, spreads: bool) -> None:
    """Add to each chain's row those that it links to, or else add it to those."""
    for chain in range(len(index)):
        for link in range(index.shape[1]):
            if index[chain, link] >= 0:
                own = _on(chains, chain * width)
                other = _on(others, (index[chain, link] - first) * width)
                if spreads:
                    _add_row(own, other, width)
                else:
                    _add_row(other, own, width)


@compiled
def _moments(row: Any, width: int) -> tuple[np.float32, np.float32]:
    """Its mean, and 1 over its deviation."""
    total = squares = 0.0
    for at in range(width):
        total, squares = total + row[at], squares + np.float64(row[at]) ** 2
    variance = max(squares / width - (total / width) ** 2, 0)
    return np.float32(total / width), np.float32(1 / np.sqrt(variance + _EPSILON))


@compiled
def _extent(rows: Rows, part: int) -> tuple[tuple[int, int, int], tuple[int, int, int]]:
    """A part's first row of each kind, and how many it has."""
    low, starts = part * PART, rows.starts
    high = min(low + PART, len(starts) - 1)
    counts = starts[high, 0] - starts[low, 0], starts[high, 1] - starts[low, 1], high - low
    return (starts[low, 0], starts[low, 1], low), counts


@compiled
def _places(registers: Ints, counts: tuple[int, int, int]) -> Ints:
    """Where each register starts, for so many rows of each kind; and last, where they all end."""
    starts = np.zeros(len(registers) + 1, np.int64)
    for register in range(len(registers)):
        tall = -(-counts[registers[register, 0]] // _TILE_ROWS) * _TILE_ROWS
        starts[register + 1] = starts[register] + tall * registers[register, 2]
    return starts


@compiled
def part_size(code: Code, rows: Rows) -> int:
    """The memory that the fullest part needs."""
    most = 0
    for part in range(-(-(len(rows.starts) - 1) // PART)):
        most = max(most, _places(code.registers, _extent(rows, part)[1])[-1])
    return most


@compiled
def forwards(
    code: Code, weights: Floats, rows: Rows, low: int, high: int, memory: Floats, out: Floats
) -> None:
    """Judge the parts from `low` to `high`.

    Args:
        memory: A row for each part, which `backwards` needs; or else one row for them all.
        out: `[heads, N, L]`. Drawn lines are left alone, and a position's number is its first.
    """
    for part in range(low, high):
        (firsts, counts), values = _extent(rows, part), memory[(part - low) % len(memory)]
        starts = _places(code.registers, counts)
        _clear(_address(values, 0), starts[_INPUTS])
        for kind, features in enumerate((rows.chains, rows.joints, rows.overall)):
            for row in range(counts[kind]):
                values[starts[ONES + kind] + row * LANES] = 1
                own = _address(values, starts[kind] + row * code.registers[kind, 2])
                for column in range(features.shape[1]):
                    own[column] = features[firsts[kind] + row, column]
        chains = slice(firsts[CHAINS], firsts[CHAINS] + counts[CHAINS])
        links = rows.ends[chains], rows.position[chains]

        for step in range(len(code.steps)):
            operation, target, source, matrix, _, adds, _ = code.steps[step]
            kind, _, width = code.registers[target]
            source_kind, depth, stride = code.registers[source]
            to, of = _address(values, starts[target]), _address(values, starts[source])
            size, other = starts[target + 1] - starts[target], max(kind, source_kind)
            if operation == PRODUCT:
                factor = _address(weights, matrix)
                _multiply(to, of, factor, counts[kind], width, depth, stride, 1, adds > 0)
                continue
            if not adds:
                _clear(to, size)
            if operation == COPY:
                _add_row(to, of, size)
            elif operation == SPREAD:
                _link(to, of, links[other - 1], firsts[other], width, operation == SPREAD)
            elif operation == COLLECT:
                _link(of, to, links[other - 1], firsts[other], width, operation == SPREAD)
            elif operation == RELU:
                for at in range(size):
                    to[at] = np.float32(0) if to[at] < 0 else to[at]
            else:
                for row in range(0, counts[kind] * width, width):
                    mean, scale = _moments(_on(of, row), depth)
                    for at in range(row, row + depth):
                        to[at] = (of[at] - mean) * scale
        _exchange(code, rows, part, starts, values, out, False)


@compiled
def backwards(
    code: Code,
    weights: Floats,
    rows: Rows,
    low: int,
    high: int,
    memory: Floats,
    slopes: Floats,
    scratch: Floats,
    gradient: Floats,
) -> None:
    """Add to the weights' `gradient`, from `slopes`, which is that of `forwards`' `out`."""
    for part in range(low, high):
        (firsts, counts), values = _extent(rows, part), memory[part - low]
        starts = _places(code.registers, counts)
        chains = slice(firsts[CHAINS], firsts[CHAINS] + counts[CHAINS])
        links = rows.ends[chains], rows.position[chains]
        for head in code.heads:
            _clear(_address(scratch, starts[head]), starts[head + 1] - starts[head])
        _exchange(code, rows, part, starts, scratch, slopes, True)

        for step in range(len(code.steps) - 1, -1, -1):
            operation, target, source, matrix, transpose, _, adds = code.steps[step]
            kind, depth, stride = code.registers[target]
            source_kind, own, width = code.registers[source]
            to, of = _address(scratch, starts[source]), _address(scratch, starts[target])
            given, made = _address(values, starts[source]), _address(values, starts[target])
            size, other = starts[source + 1] - starts[source], max(kind, source_kind)
            if operation == PRODUCT:
                total, factor = _address(gradient, matrix), _address(weights, transpose)
                _multiply(total, given, of, own, stride, counts[kind], 1, width, True)
                if source >= _INPUTS:
                    _multiply(to, of, factor, counts[kind], width, depth, stride, 1, adds > 0)
                continue
            if not adds:
                _clear(to, size)
            if operation == COPY:
                _add_row(to, of, size)
            elif operation == SPREAD:
                _link(of, to, links[other - 1], firsts[other], width, operation == COLLECT)
            elif operation == COLLECT:
                _link(to, of, links[other - 1], firsts[other], width, operation == COLLECT)
            elif operation == RELU:
                for at in range(size):
                    to[at] = to[at] if made[at] > 0 else np.float32(0)
            else:
                for row in range(0, counts[kind] * width, width):
                    scale, mean, along = _moments(_on(given, row), own)[1], 0.0, 0.0
                    for at in range(row, row + own):
                        mean, along = mean + of[at], along + of[at] * made[at]
                    for at in range(row, row + own):
                        to[at] += scale * (of[at] - (mean + made[at] * along) / own)


@compiled
def _exchange(
    code: Code, rows: Rows, part: int, starts: Ints, values: Floats, outer: Floats, inwards: bool
) -> None:
    """Copy a part's heads out, or add their slopes in."""
    (firsts, counts), lines = _extent(rows, part), outer.shape[2]
    for number, head in enumerate(code.heads):
        by_line = code.registers[head, 0] == CHAINS
        for position in range(firsts[POSITIONS], firsts[POSITIONS] + counts[POSITIONS]):
            for line in range(lines if by_line else 1):
                at, flat = (position - firsts[POSITIONS]) * LANES, position * lines + line
                if by_line:
                    if rows.chain_of[flat, 0] < 0:
                        continue
                    kind = int(rows.kinds[flat, 1] + 2 * rows.kinds[flat, 2])
                    at = (rows.chain_of[flat, 0] - firsts[CHAINS]) * LANES + kind
                if inwards:
                    values[starts[head] + at] += outer[number, position, line]
                else:
                    outer[number, position, line] = values[starts[head] + at]
