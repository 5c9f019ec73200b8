"""One tile of a matrix product, spelt out for LLVM, which would not keep its sums in registers.

It is Winograd's inner product: ab + cd = (a + d)(c + b) - ac - bd. The last two terms, the
excesses, each belong to one factor. That halves the multiplications, for which there are few pipes.
"""

from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

ROWS, COLUMNS = 4, 16  # with their factors, they take all 16 registers
_LANES = 8
_SHARES = 16  # so many tiles fetch the following panel between them
_BYTE, _INDEX = ir.IntType(8), ir.IntType(64)
_SHORTS = ir.VectorType(ir.IntType(16), 2 * _LANES)
_INTS, _FLOATS = ir.VectorType(ir.IntType(32), _LANES), ir.VectorType(ir.FloatType(), _LANES)
_DATA_TO_READ_INTO_L2 = [_INTS.element(flag) for flag in (0, 2, 1)]
_ROWS, _COLUMNS = range(ROWS), range(0, COLUMNS, _LANES)


@intrinsic
def tile(_typing: Any, left: Any, right: Any, following: Any, out: Any, corner: Any) -> Any:
    """Fill `out` from that row and column, and fetch some of the `following` panel from memory.

    Each factor is a panel, with all rows' scales and excesses. The right one has a bias too.
    """
    return types.void(left, right, following, out, corner), _emit


def _emit(context: Any, code: Any, signature: Any, arguments: Any) -> None:
    kinds = *signature.args[0], *signature.args[1], *signature.args[2:4]
    given = (*(part for each in arguments[:2] for part in cgutils.unpack_tuple(code, each)),)
    left, left_scales, left_excesses, right, scales, excesses, bias, following, out = (
        context.make_array(kind)(context, code, array)
        for kind, array in zip(kinds, (*given, *arguments[2:4]), strict=True)
    )
    row, column = cgutils.unpack_tuple(code, arguments[4])
    for (r, c), total in _sums(code, left, right, following, row).items():
        total = code.sub(code.load(total), _repeated(code, _INTS, left_excesses, row, r))
        total = code.sitofp(code.sub(total, _vector(code, _INTS, excesses, column, c)), _FLOATS)
        total = code.fmul(total, _repeated(code, _FLOATS, left_scales, row, r))
        total = code.fmul(total, _vector(code, _FLOATS, scales, column, c))
        total = code.fadd(total, _vector(code, _FLOATS, bias, column, c))
        first = code.mul(code.add(row, _INDEX(r)), code.extract_value(out.shape, 1))
        code.store(total, _place(code, _FLOATS, out, code.add(first, column), c), align=4)


def _sums(code: Any, left: Any, right: Any, following: Any, first: Any) -> dict[Any, Any]:
    """a and b run through the first half of each row, and c and d through the second."""
    sums = {at: cgutils.alloca_once_value(code, _INTS(None)) for at in product(_ROWS, _COLUMNS)}
    half = code.udiv(code.extract_value(right.shape, 0), _INDEX(2))
    ahead = code.mul(half, code.urem(code.udiv(first, _INDEX(ROWS)), _INDEX(_SHARES)))
    with cgutils.for_range(code, half) as loop:
        step = _INDEX(4 * COLUMNS // _SHARES)
        wanted = _place(code, _BYTE, following, code.mul(code.add(ahead, loop.index), step), 0)
        _call(code, "prefetch.p0", ir.VoidType(), wanted, *_DATA_TO_READ_INTO_L2)
        pairs = loop.index, code.add(loop.index, half)
        lefts, rights = ([code.mul(k, _INDEX(2 * n)) for k in pairs] for n in (ROWS, COLUMNS))
        for (row, column), total in sums.items():
            a, c = (code.bitcast(_repeated(code, _INTS, left, k, 2 * row), _SHORTS) for k in lefts)
            b, d = (_vector(code, _SHORTS, right, k, 2 * column) for k in rights)
            both = _call(code, "x86.avx2.pmadd.wd", _INTS, code.add(a, d), code.add(c, b))
            code.store(code.add(code.load(total), both), total)
    return sums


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
