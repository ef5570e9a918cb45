"""Running a program of `network_trace.py`, forwards or backwards.

Torch takes a batch through one operation at a time, and for such narrow layers spends most of its
time outside the products. This takes a few positions through the whole network while their rows
are in the cache. The products are written here in vector instructions, because BLAS is at a third
of their speed on matrices this small.

A *register* is a matrix with a row for each chain, joint or position of those few. Its rows and
its width are padded with zeros to whole tiles. All of them lie in one flat array.

Registers and sums are always float32. With `bfloat16`, a product's two factors are rounded first,
and stored in *pairs*: two numbers that follow each other in the sum share the place of one float32.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from doublecross.env.jit import compiled, compiled_kernel, compiles_for

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Index = NDArray[np.int32]

LANES, _TILE_ROWS = (16, 8) if compiles_for("avx512f") else (8, 4)
"""The numbers in a vector. A tile is three vectors wide, and as tall as the processor can hold."""
HAS_BFLOAT16 = compiles_for("avx512bf16") and compiles_for("sse4a")
"""SSE4a marks AMD's processors. On Intel's, these instructions are no quicker than float32's."""
PART = 16
"""How many positions go through together."""

CHAINS, JOINTS, POSITIONS = range(3)
PRODUCT, COPY, SPREAD, COLLECT, RELU, NORMALISE = range(6)
ONES = 3  # the first registers are each kind's features, and then a column of ones for each kind
INPUTS = 6
_PAIRED_FROM = 16  # terms in a sum; a bias has one, and so stays exact


class Code(NamedTuple):
    """
    Attributes:
        registers: `[R, 3]`: each one's kind, width, and padded width.
        steps: `[S, 6]`: the operation; its target and its source; where a product's weights lie;
            and whether, in each direction, what it writes to holds a sum yet.
        constants: `[S]`: a copy's factor, or a norm's epsilon.
        heads: The register of each field of a `NetworkOutput`, or -1.
        sources: For each of the machine's weights, its number among the parameters, or -1 for 0.
            The second half is the first with each matrix transposed.
    """

    registers: Ints
    steps: Ints
    constants: Floats
    heads: Ints
    sources: Index


class Rows(NamedTuple):
    """A batch's features, as `describe_rows` gives them."""

    chains: Floats
    joints: Floats
    overall: Floats
    ends: Index
    position: Index
    chain_of: Index
    kinds: NDArray[np.uint8]
    starts: Ints


_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_WORDS = ir.VectorType(ir.IntType(32), LANES)


def _vector_at(builder: Any, address: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(address, [offset]), _VECTOR.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def _address(_: Any, array: Any, offset: Any) -> Any:
    """The address of an element of a flat array. Unlike a view, it needs no reference counting."""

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


def _pairing(places: list[int]) -> Any:
    """Round two vectors to bfloat16, and store their numbers, in this order, as one vector."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        out, *both = (builder.bitcast(each, _WORDS.as_pointer()) for each in arguments)
        rounded = (builder.add(builder.load(each, align=4), _WORDS(0x8000)) for each in both)
        halves = [builder.bitcast(v, ir.VectorType(ir.IntType(16), 2 * LANES)) for v in rounded]
        upper = ir.VectorType(ir.IntType(32), 2 * LANES)([2 * place + 1 for place in places])
        builder.store(builder.bitcast(builder.shuffle_vector(*halves, upper), _WORDS), out, align=4)

    return intrinsic(lambda _, out, first, second: (types.void(out, first, second), build))


_pair_along = _pairing([*range(2 * LANES)])
_pair_across = _pairing([lane + half for lane in range(LANES) for half in (0, LANES)])


def _multiply_add(builder: Any, total: Any, left: Any, right: Any, paired: bool) -> Any:
    if paired and HAS_BFLOAT16:
        name = "llvm.x86.avx512bf16.dpbf16ps.512"
        arguments = [total, builder.bitcast(left, _WORDS), builder.bitcast(right, _WORDS)]
    else:
        name, arguments = f"llvm.fmuladd.v{LANES}f32", [left, right, total]
    kind = ir.FunctionType(_VECTOR, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _tile(builder: Any, vectors: int, paired: bool, arguments: Any) -> None:
    """One tile of a product, so many vectors wide, summed in the processor's registers."""
    out, a, b, width, depth, down, across, adds = arguments
    number, zero = width.type, _VECTOR(None)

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
            left = builder.shuffle_vector(left, zero, _WORDS(None))
            for column, factor in enumerate(right):
                total = builder.load(place := sums[row, column])
                builder.store(_multiply_add(builder, total, left, factor, paired), place)
    for (row, column), total in sums.items():
        builder.store(builder.load(total), vector(out, number(row), column), align=4)


@intrinsic  # type: ignore[untyped-decorator]
def _any_tile(_: Any, vectors: Any, paired: Any, tile: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        vectors, paired, tile = arguments
        for count in 1, 2, 3:
            for is_paired in {False, HAS_BFLOAT16}:
                fits = builder.icmp_signed("==", vectors, vectors.type(count))
                alike = builder.icmp_signed("==", paired, paired.type(is_paired))
                with builder.if_then(builder.and_(fits, alike)):
                    _tile(builder, count, is_paired, cgutils.unpack_tuple(builder, tile))

    return types.void(types.int64, types.boolean, tile), build


@intrinsic  # type: ignore[untyped-decorator]
def _on(_: Any, address: Any, offset: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [arguments[1]])

    return address(address, types.int64), build


@compiled_kernel
def _multiply(
    out: Any, a: Any, b: Any, spare: Any, sizes: tuple[int, int, int, int], how: tuple[Any, ...]
) -> None:
    """`out` `[rows, width]` becomes, or gains, `a @ b`, where `a` has rows of `stride` numbers.

    Args:
        how: Whether it adds, whether `a` is transposed, and `bfloat16`. Numba would compile this
            again for each plain `True` or `False` here.
        spare: Room to pair `a`, and `b` too if `a` is transposed. Otherwise `b` is paired already.
    """
    (rows, width, depth, stride), (adds, is_transposed, bfloat16) = sizes, how
    paired = bfloat16 and (rows if is_transposed else depth) >= _PAIRED_FROM
    down, across = (1, stride) if is_transposed else (stride, 1)
    if paired and is_transposed:
        depth = (depth + 1) // 2
        _pair_rows(spare, a, depth, stride)
        _pair_rows(_on(spare, depth * stride), b, depth, width)
        a, b = spare, _on(spare, depth * stride)
    elif paired:
        depth, down = (depth + 1) // 2, stride // 2
    for row in range(0, rows, _TILE_ROWS):
        left, column = _on(a, row * down), 0
        if paired and not is_transposed:
            for at in range(0, _TILE_ROWS * stride, 2 * LANES):
                first = _on(a, row * stride + at)
                _pair_along(_on(spare, at // 2), first, _on(first, LANES))
            left = spare
        while column < width:
            remaining = (width - column) // LANES
            vectors = 2 if remaining == 4 else min(remaining, 3)
            corner, right = _on(out, row * width + column), _on(b, column)
            _any_tile(vectors, paired, (corner, left, right, width, depth, down, across, adds))
            column += vectors * LANES


@compiled_kernel
def _pair_rows(out: Any, matrix: Any, pairs: int, width: int) -> None:
    """Merge each two rows into one row of pairs. `out` may be `matrix`."""
    for row in range(pairs):
        for column in range(0, width, LANES):
            upper = _on(matrix, 2 * row * width + column)
            _pair_across(_on(out, row * width + column), upper, _on(upper, width))


@compiled
def multiply_each(out: Floats, a: Floats, b: Floats, is_transposed: bool) -> None:
    """`[K, rows, width]`, from as many matrices of `a` and `b`. All sizes are whole tiles."""
    count, rows, width = out.shape
    sizes, how = (
        (rows, width, b.shape[1], a.shape[2]),
        (np.bool_(False), is_transposed, np.bool_(False)),
    )
    for each in range(count):
        result = _address(out[each], 0)
        _multiply(result, _address(a[each], 0), _address(b[each], 0), result, sizes, how)


@compiled
def lay_out(code: Code, parameters: Floats, bfloat16: bool, weights: Floats) -> None:
    """Fill the machine's `weights` from the network's parameters, which lie end to end."""
    sources, half = code.sources, len(weights) // 2
    for at in range(len(weights)):
        weights[at] = parameters[np.uint32(sources[at])] if sources[at] >= 0 else np.float32(0)
    for step in range(len(code.steps)):
        if bfloat16 and code.steps[step, 0] == PRODUCT:
            for side in range(2):
                rows, columns = code.steps[step, 2 - side], code.steps[step, 1 + side]
                if code.registers[rows, 1] >= _PAIRED_FROM:
                    matrix = _address(weights, code.steps[step, 3] + side * half)
                    pairs, width = code.registers[rows, 2] // 2, code.registers[columns, 2]
                    _pair_rows(matrix, matrix, pairs, width)


@compiled
def sum_gradients(code: Code, sums: Floats, gradient: Floats) -> None:
    """Add the rows of `sums`, each a gradient of the weights, to the parameters' `gradient`."""
    for row in range(1, len(sums)):
        _add_row(_address(sums[0], 0), _address(sums[row], 0), sums.shape[1])
    for at in range(sums.shape[1]):
        if code.sources[at] >= 0:
            gradient[np.uint32(code.sources[at])] += sums[0, at]


@compiled_kernel
def _clear(register: Any, size: int) -> None:
    for at in range(size):
        register[at] = 0


@compiled_kernel
def _linear_step(
    operation: int, to: Any, of: Any, size: int, width: int, links: Index, factor: np.float32
) -> None:
    """Add `of` to `to`: row for row, or along `links` `[K, 2]`, from chains or to them."""
    if operation == COPY:
        for at in range(size):
            to[at] += factor * of[at]
        return
    side = 0 if operation == SPREAD else 1
    for link in range(len(links)):
        _add_row(_on(to, links[link, side] * width), _on(of, links[link, 1 - side] * width), width)


@compiled_kernel
def _moments(row: Any, width: int, epsilon: np.float32) -> tuple[np.float32, np.float32]:
    """A row's mean, and 1 over its standard deviation."""
    total = squares = np.float32(0)
    for at in range(width):
        total += row[at]
    mean = total / np.float32(width)
    for at in range(width):
        squares += (row[at] - mean) * (row[at] - mean)
    return mean, np.float32(1) / np.sqrt(squares / np.float32(width) + epsilon)


@compiled
def _survey(code: Code, rows: Rows, part: int) -> tuple[Ints, Ints, Ints, tuple[Index, Index]]:
    """The layout of one part of a batch.

    That is its first row of each kind, and how many it has; where each register starts, and last
    where they all end; and the links `[K, 2]` from its chains to joints and to positions.
    """
    firsts, counts = np.empty(3, np.int64), np.empty(3, np.int64)
    low, high = part * PART, min(part * PART + PART, len(rows.starts) - 1)
    firsts[POSITIONS], counts[POSITIONS] = low, high - low
    for kind in range(POSITIONS):
        firsts[kind] = rows.starts[low, kind]
        counts[kind] = rows.starts[high, kind] - firsts[kind]
    starts = np.empty(len(code.registers) + 1, np.int64)
    starts[0] = 0
    for register in range(len(code.registers)):
        tall = -(-counts[code.registers[register, 0]] // _TILE_ROWS) * _TILE_ROWS
        starts[register + 1] = starts[register] + tall * code.registers[register, 2]
    chains = counts[CHAINS]
    links, found = np.empty((3 * chains + 1, 2), np.int32), chains
    for chain in range(chains):
        links[chain, 0], links[chain, 1] = chain, rows.position[firsts[CHAINS] + chain, 0] - low
        for end in range(2):
            joint = rows.ends[firsts[CHAINS] + chain, end]
            links[found, 0], links[found, 1] = chain, joint - firsts[JOINTS]
            found += joint >= 0
    return firsts, counts, starts, (links[chains:found], links[:chains])


@compiled
def part_size(code: Code, rows: Rows) -> int:
    """The memory that the fullest part needs."""
    most = 0
    for part in range(-(-(len(rows.starts) - 1) // PART)):
        most = max(most, _survey(code, rows, part)[2][-1])
    return most


@compiled
def forwards(
    code: Code, weights: Floats, bfloat16: bool, rows: Rows, memory: Floats, out: Floats
) -> None:
    """Run the network on a batch.

    Args:
        memory: A row to spare, and then one for each part, which `backwards` needs; or else one
            for them all. Each is of `part_size`.
        out: `[N, 2L + 2]`: the fields of a `NetworkOutput`, side by side. Drawn lines' are left.
    """
    spare = _address(memory[0], 0)
    for part in range(-(-len(out) // PART)):
        firsts, counts, starts, links = _survey(code, rows, part)
        values = _address(memory[1 + part % (len(memory) - 1)], 0)
        _clear(values, starts[INPUTS])
        for kind, features in enumerate((rows.chains, rows.joints, rows.overall)):
            for row in range(counts[kind]):
                values[starts[ONES + kind] + row * LANES] = 1
                own = _on(values, starts[kind] + row * code.registers[kind, 2])
                for column in range(features.shape[1]):
                    own[column] = features[firsts[kind] + row, column]
        _run_forwards(code, weights, bfloat16, counts, starts, links, values, spare)
        _exchange(code, rows, firsts, counts, starts, values, out, np.bool_(False))


@compiled_kernel
def _run_forwards(
    code: Code,
    weights: Floats,
    bfloat16: bool,
    counts: Ints,
    starts: Ints,
    links: tuple[Index, Index],
    values: Any,
    spare: Any,
) -> None:
    for step in range(len(code.steps)):
        operation, target, source, matrix, adds, _ = code.steps[step]
        (kind, _, width), (other, depth, stride) = code.registers[target], code.registers[source]
        to, of = _on(values, starts[target]), _on(values, starts[source])
        size, constant = starts[target + 1] - starts[target], code.constants[step]
        if operation == PRODUCT:
            sizes, how = (counts[kind], width, depth, stride), (adds > 0, np.bool_(False), bfloat16)
            _multiply(to, of, _address(weights, matrix), spare, sizes, how)
            continue
        if not adds:
            _clear(to, size)
        if operation == RELU:
            for at in range(size):
                to[at] = np.float32(0) if to[at] < 0 else to[at]
        elif operation == NORMALISE:
            for row in range(0, counts[kind] * width, width):
                mean, scale = _moments(_on(of, row), depth, constant)
                for at in range(row, row + depth):
                    to[at] = (of[at] - mean) * scale
        else:
            along = links[0] if max(kind, other) == JOINTS else links[1]
            _linear_step(operation, to, of, size, width, along, constant)


@compiled
def backwards(
    code: Code,
    weights: Floats,
    bfloat16: bool,
    rows: Rows,
    memory: Floats,
    outer: Floats,
    gradient: Floats,
) -> None:
    """Add to the weights' `gradient`, given `outer`, the gradient of `forwards`' `out`.

    `memory` is as `forwards` left it, and has one more row.
    """
    spare, scratch = _address(memory[0], 0), _address(memory[-1], 0)
    for part in range(-(-len(outer) // PART) - 1, -1, -1):  # the last is still in the cache
        firsts, counts, starts, links = _survey(code, rows, part)
        for head in code.heads:
            if head >= 0:
                _clear(_on(scratch, starts[head]), starts[head + 1] - starts[head])
        _exchange(code, rows, firsts, counts, starts, scratch, outer, np.bool_(True))
        places = _address(memory[1 + part], 0), scratch, spare, _address(gradient, 0)
        _run_backwards(code, weights, bfloat16, counts, starts, links, places)


@compiled_kernel
def _run_backwards(
    code: Code,
    weights: Floats,
    bfloat16: bool,
    counts: Ints,
    starts: Ints,
    links: tuple[Index, Index],
    places: tuple[Any, Any, Any, Any],
) -> None:
    values, scratch, spare, gradient = places
    how: tuple[Any, ...]
    for step in range(len(code.steps) - 1, -1, -1):
        operation, target, source, matrix, _, adds = code.steps[step]
        (kind, depth, stride), (other, own, width) = code.registers[target], code.registers[source]
        to, of = _on(scratch, starts[source]), _on(scratch, starts[target])
        given, made = _on(values, starts[source]), _on(values, starts[target])
        size, constant = starts[source + 1] - starts[source], code.constants[step]
        if operation == PRODUCT:
            sizes, how = (
                (own, stride, counts[kind], width),
                (np.bool_(True), np.bool_(True), bfloat16),
            )
            _multiply(_on(gradient, matrix), given, of, spare, sizes, how)
            if source >= INPUTS:
                sizes, how = (
                    (counts[kind], width, depth, stride),
                    (adds > 0, np.bool_(False), bfloat16),
                )
                _multiply(to, of, _address(weights, len(weights) // 2 + matrix), spare, sizes, how)
            continue
        if not adds:
            _clear(to, size)
        if operation == RELU:
            for at in range(size):
                to[at] = to[at] if made[at] > 0 else np.float32(0)
        elif operation == NORMALISE:
            for row in range(0, counts[kind] * width, width):
                scale = _moments(_on(given, row), own, constant)[1]
                total = along = np.float32(0)
                for at in range(row, row + own):
                    total, along = total + of[at], along + of[at] * made[at]
                for at in range(row, row + own):
                    to[at] += scale * (of[at] - (total + made[at] * along) / np.float32(own))
        else:
            opposite = COPY if operation == COPY else SPREAD + COLLECT - operation
            route = links[0] if max(kind, other) == JOINTS else links[1]
            _linear_step(opposite, to, of, size, width, route, constant)


@compiled_kernel
def _exchange(
    code: Code,
    rows: Rows,
    firsts: Ints,
    counts: Ints,
    starts: Ints,
    values: Any,
    outer: Floats,
    inwards: np.bool_,
) -> None:
    """Copy a part's heads out, or add their gradients in."""
    lines, column = rows.kinds.shape[1], 0
    for number, head in enumerate(code.heads):
        by_line = number % 3 == 0
        for row in range(counts[POSITIONS] if head >= 0 else 0):
            position = firsts[POSITIONS] + row
            for line in range(lines if by_line else 1):
                at = row * LANES
                if by_line:
                    chain = rows.chain_of[position, line]
                    if chain < 0:
                        continue
                    at = (chain - firsts[CHAINS]) * LANES + rows.kinds[position, line]
                if inwards:
                    values[starts[head] + at] += outer[position, column + line]
                else:
                    outer[position, column + line] = values[starts[head] + at]
        column += lines if by_line else 1
