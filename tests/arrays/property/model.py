"""Quoth's array operations in NumPy, with the types of C++ spelled out.

Reals hold whole numbers, infinities and NaNs, so most results are exact in any
order of summation. A value that is not exact carries a bound on its error, and
is never compared or rounded to an integer.
"""
import numpy as np

TYPES = ['bool', 'uint8', 'int32', 'int64', 'uint64',
         'float16', 'float32', 'float64']
OPENCL_NAMES = dict(zip(TYPES, ['bool', 'uchar', 'int', 'long', 'ulong',
                                'half', 'float', 'double']))
EDGES = ['edge', 'constant', 'wrap', 'reflect', 'symmetric']
LARGEST_EXACT = 2**23


class Unfit(Exception):
    """C++ leaves the result undefined, or rounding would decide it."""


def require(holds):
    if not holds:
        raise Unfit


def is_real(x):
    return x.dtype.kind == 'f'


def magnitude(x):
    finite = np.asarray(x, 'float64')
    return float(np.abs(finite[np.isfinite(finite)]).max(initial=0))


def promoted(dtype):
    name = np.dtype(dtype).name
    return {'bool': 'int32', 'uint8': 'int32',
            'float16': 'float32'}.get(name, name)


def common(a, b):
    return max(promoted(a.dtype), promoted(b.dtype), key=TYPES.index)


def summed(x):
    kinds = {'b': 'int64', 'i': 'int64', 'u': 'uint64'}
    return kinds.get(x.dtype.kind, promoted(x.dtype))


def cast(x, dtype, error=0):
    to = np.dtype(dtype)
    require(error == 0 or to.name in ('float32', 'float64'))
    if is_real(x) and to.kind in 'iu':
        limits = np.iinfo(to)
        require(((x >= limits.min) & (x <= min(limits.max, 2**30))).all())
    if to.kind == 'f':
        require(magnitude(x) <= (2048 if to == 'float16' else LARGEST_EXACT))
    return np.asarray(x).astype(to)


def rounding(x, terms=1):
    """A bound on the error of a few operations on numbers of x's size."""
    return magnitude(x) * 2**-21 * terms**0.5 + 1e-30


def binary(op, a, b, errors):
    """The result and its error."""
    dtype = common(a, b)
    a, b = cast(a, dtype, errors[0]), cast(b, dtype, errors[1])
    is_exact = sum(errors) == 0
    if op in ('<', '=='):
        require(is_exact)
        return (a < b if op == '<' else a == b), 0
    if op in '%^' or (op == '/' and not is_real(a)):
        require(not is_real(a) and (op == '^' or (b != 0).all()))
        require(magnitude(a) < 2**31)
        if op == '^':
            return a ^ b, 0
        rest = np.fmod(a, b)
        return (rest if op == '%' else (a - rest) // b), 0
    if op == '/':
        # The sign of a zero may depend on the order of a sum.
        require(is_exact and (b != 0).all())
        return a / b, rounding(a / b)
    sizes = magnitude(a), magnitude(b)
    if op == '*':
        bound = sizes[0] * sizes[1]
        error = errors[0] * (sizes[1] + errors[1]) + errors[1] * sizes[0]
        require(is_exact or (np.isfinite(a).all() and np.isfinite(b).all()))
    else:
        bound, error = sum(sizes), sum(errors)
    require(bound <= LARGEST_EXACT or dtype == 'uint64')
    result = {'+': np.add, '-': np.subtract, '*': np.multiply}[op](a, b)
    return result, 0 if is_exact else error + rounding(bound)


def unary(name, x, error):
    x = x.astype(promoted(x.dtype))
    require(magnitude(x) <= LARGEST_EXACT / 2)
    if name == 'lambda':
        require(error == 0)
        two = x.dtype.type(2)
        return np.where(x > two, x - two, x + x), 0
    return (np.abs(x) if name == 'abs' else np.negative(x)), error


def reduction(name, x, axis, keeps, error):
    count = x.size if axis is None else x.shape[axis]
    how = {'axis': axis, 'keepdims': keeps}
    if name in ('amin', 'amax', 'argmin', 'argmax', 'any', 'all'):
        require(count > 0 or name in ('any', 'all'))
        require(error == 0 or name in ('amin', 'amax'))
        return getattr(np, name)(x, **how), error
    wide = x.astype('float64')
    if name == 'prod':
        finite = np.nan_to_num(wide, posinf=1, neginf=1)
        factors = np.maximum(np.abs(finite), 1)
        require(error == 0 and (factors.prod(axis) <= LARGEST_EXACT).all())
        return x.prod(dtype=summed(x), **how), 0
    require(magnitude(x) * count <= LARGEST_EXACT)
    if name in ('sum', 'cumsum'):
        error = error and count * (error + rounding(x, count))
        if name == 'cumsum':
            return x.cumsum(axis, summed(x)), error
        return x.sum(dtype=summed(x), **how), error
    dtype = promoted(x.dtype) if is_real(x) else 'float64'
    if name == 'mean':
        return wide.mean(**how).astype(dtype), error + rounding(x, count)
    require(error == 0 and magnitude(x) <= 1000)
    if name == 'stddev':
        return wide.std(**how).astype(dtype), 8 * rounding(x, count + 1)
    error = 8 * magnitude(x) * rounding(x, count + 1)
    return wide.var(**how).astype(dtype), error + 1e-30


def shifted(x, axis, by, edge):
    if x.size == 0:
        return x.copy()
    widths = [(0, 0)] * x.ndim
    widths[axis] = (abs(by), abs(by))
    n, period = x.shape[axis], EDGES[edge]
    at = np.arange(n) - by
    if period == 'wrap':
        return np.roll(x, by, axis)
    # Past one reflection, what pad gives depends on NumPy's version.
    if period in ('reflect', 'symmetric') and abs(by) >= n:
        there = np.arange(n)
        back = there[-2:0:-1] if period == 'reflect' else there[::-1]
        both = np.concatenate([there, back])
        return x.take(both[at % len(both)], axis)
    return np.pad(x, widths, period).take(at + abs(by), axis)


def matmul(a, b):
    dtype = common(a, b)
    require(magnitude(a) * magnitude(b) * a.shape[-1] <= LARGEST_EXACT)
    require(np.isfinite(a).all() and np.isfinite(b).all())
    return np.matmul(cast(a, dtype), cast(b, dtype))
