"""One tile of a matrix product, spelt out for LLVM, which would not keep its sums in registers.

In 16 bits it is Winograd's inner product: ab + cd = (a + d)(c + b) - ac - bd. The last two terms,
the excesses, each belong to one factor. That halves the multiplications, which have few pipes.
In 8 bits the right factor must be unsigned, and the left's excess takes its offset out again.
"""

from itertools import product
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic

VNNI = "+avx512vnni" in (config.CPU_FEATURES or codegen.get_host_cpu_features())
ROWS, COLUMNS, _LANES = (8, 32, 16) if VNNI else (4, 16, 8)  # with their factors, most registers
_SHARES = 64 // ROWS  # so many tiles fetch the following panel between them
_BYTE, _INDEX = ir.IntType(8), ir.IntType(64)
_SHORTS = ir.VectorType(ir.IntType(16), 2 * _LANES)
_INTS, _FLOATS = ir.VectorType(ir.IntType(32), _LANES), ir.VectorType(ir.FloatType(), _LANES)
_DATA_TO_READ_INTO_L2 = [_INTS.element(flag) for flag in (0, 2, 1)]
_ROWS, _COLUMNS = range(ROWS), range(0, COLUMNS, _LANES)


@intrinsic
def tile(_typing: Any, left: Any, right: Any, following: Any, out: Any, corner: Any) -> Any:
    """Fill `out` from that row and column, and fetch some of the `following` panel from memory.

    Each factor is a panel, with all rows' scales and excesses. The right one has a bias too.
    Both hold bytes if `following` is unsigned.
    """
    return types.void(left, right, following, out, corner), _emit


def _emit(context: Any, code: Any, signature: Any, arguments: Any) -> None:
    kinds = *signature.args[0], *signature.args[1], *signature.args[2:4]
    given = (*(part for each in arguments[:2] for part in cgutils.unpack_tuple(code, each)),)
    arrays = _arrays(context, code, kinds, (*given, *arguments[2:4]))
    left, left_scales, left_excesses, right, scales, excesses, bias, following, out = arrays
    row, column = cgutils.unpack_tuple(code, arguments[4])
    in_bytes = kinds[-2].dtype == types.uint8
    for (r, c), total in _sums(code, left, right, following, row, in_bytes).items():
        total = code.sub(code.load(total), _repeated(code, _INTS, left_excesses, row, r))
        total = code.sitofp(code.sub(total, _vector(code, _INTS, excesses, column, c)), _FLOATS)
        total = code.fmul(total, _repeated(code, _FLOATS, left_scales, row, r))
        total = code.fmul(total, _vector(code, _FLOATS, scales, column, c))
        total = code.fadd(total, _vector(code, _FLOATS, bias, column, c))
        first = code.mul(code.add(row, _INDEX(r)), code.extract_value(out.shape, 1))
        code.store(total, _place(code, _FLOATS, out, code.add(first, column), c), align=4)


def _sums(code: Any, left: Any, right: Any, following: Any, first: Any, in_bytes: bool) -> Any:
    sums = {at: cgutils.alloca_once_value(code, _INTS(None)) for at in product(_ROWS, _COLUMNS)}
    count = code.udiv(code.extract_value(right.shape, 0), _INDEX(1 if in_bytes else 2))
    ahead = code.mul(count, code.urem(code.udiv(first, _INDEX(ROWS)), _INDEX(_SHARES)))
    with cgutils.for_range(code, count) as loop:
        step = _INDEX(4 * COLUMNS // _SHARES)
        wanted = _place(code, _BYTE, following, code.mul(code.add(ahead, loop.index), step), 0)
        _call(code, "prefetch.p0", ir.VoidType(), wanted, *_DATA_TO_READ_INTO_L2)
        # a and b run through the first half of each row, and c and d through the second.
        pairs = loop.index, code.add(loop.index, count)
        lefts, rights = ([code.mul(k, _INDEX(2 * n)) for k in pairs] for n in (ROWS, COLUMNS))
        for (row, column), total in sums.items():
            a, c = (_repeated(code, _INTS, left, k, 2 * row) for k in lefts)
            b, d = (_vector(code, _INTS, right, k, 2 * column) for k in rights)
            if in_bytes:
                more = _call(code, "x86.avx512.vpdpbusd.512", _INTS, code.load(total), b, a)
            else:
                more = _winograd(code, code.load(total), a, b, c, d)
            code.store(more, total)
    return sums


def _winograd(code: Any, total: Any, *factors: Any) -> Any:
    a, b, c, d = (code.bitcast(each, _SHORTS) for each in factors)
    both = code.add(a, d), code.add(c, b)
    if not VNNI:
        return code.add(total, _call(code, "x86.avx2.pmadd.wd", _INTS, *both))
    words = (code.bitcast(each, _INTS) for each in both)
    return _call(code, "x86.avx512.vpdpwssd.512", _INTS, total, *words)


@intrinsic
def float_tile(_typing: Any, left: Any, right: Any, out: Any) -> Any:
    """`out`, a tile, becomes left × right. The left's last row stands in for any that it lacks."""
    return types.void(left, right, out), _emit_floats


def _emit_floats(context: Any, code: Any, signature: Any, arguments: Any) -> None:
    left, right, out = _arrays(context, code, signature.args, arguments)
    sums = {at: cgutils.alloca_once_value(code, _FLOATS(None)) for at in product(_ROWS, _COLUMNS)}
    rows, count = cgutils.unpack_tuple(code, left.shape)
    down, along = (code.udiv(n, _INDEX(4)) for n in cgutils.unpack_tuple(code, left.strides))
    last = code.sub(rows, _INDEX(1))
    firsts = [code.mul(_call(code, "smin.i64", _INDEX, _INDEX(r), last), down) for r in _ROWS]
    with cgutils.for_range(code, count) as loop:
        for (row, column), total in sums.items():
            a = _repeated(
                code, _FLOATS, left, code.add(firsts[row], code.mul(loop.index, along)), 0
            )
            b = _vector(code, _FLOATS, right, code.mul(loop.index, _INDEX(COLUMNS)), column)
            code.store(_call(code, f"fmuladd.v{_LANES}f32", _FLOATS, a, b, code.load(total)), total)
    for (row, column), total in sums.items():
        place = _place(code, _FLOATS, out, _INDEX(row * COLUMNS), column)
        code.store(code.load(total), place, align=4)


def _arrays(context: Any, code: Any, kinds: Any, arrays: Any) -> list[Any]:
    pairs = zip(kinds, arrays, strict=True)
    return [context.make_array(kind)(context, code, array) for kind, array in pairs]


def _call(code: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    return code.call(cgutils.get_or_insert_function(code.module, kind, f"llvm.{name}"), arguments)


def _place(code: Any, kind: Any, array: Any, index: Any, offset: int) -> Any:
    return code.bitcast(code.gep(array.data, [code.add(index, _INDEX(offset))]), kind.as_pointer())


def _vector(code: Any, kind: Any, *where: Any) -> Any:
    return code.load(_place(code, kind, *where), align=2)


def _repeated(code: Any, kind: Any, *where: Any) -> Any:
    one = _vector(code, ir.VectorType(kind.element, 1), *where)
    return code.shuffle_vector(one, one, _INTS(None))
