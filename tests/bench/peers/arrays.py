"""Times array programs under torch.compile and jax.jit, or else in NumPy.

Each line of the input names a program and the shapes of its arguments:
`softmax 4096,1024`. Each line of the output has the fastest peer, its seconds
for one call, and some elements of its result, for arrays.cpp to check its own.
"""
import argparse
import importlib.util
import os
import statistics
import sys
import time
import types

SAMPLES = 64


def softmax(xp, x):
    if hasattr(xp, 'softmax'):
        return xp.softmax(x, 1)
    e = xp.exp(x - xp.amax(x, axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def deviation(xp, x, axis):
    how = {'correction': 0} if xp.__name__ == 'torch' else {}
    return xp.std(x, axis=axis, keepdims=True, **how)


def nearest(xp, points, centres):
    gap = points[:, None] - centres
    return (gap * gap).sum(axis=2).argmin(axis=1)


def forces(xp, at, mass):
    gap = at - at[:, None]
    squares = (gap * gap).sum(axis=2, keepdims=True) + 0.01
    near = xp.rsqrt(squares) if hasattr(xp, 'rsqrt') else 1 / xp.sqrt(squares)
    return (gap * (near * near * near * mass[:, None])).sum(axis=1)


def arc_distance(xp, a, b, c, d):
    h = xp.sin((c - a) / 2)**2 + xp.cos(a) * xp.cos(c) * xp.sin((d - b) / 2)**2
    return 2 * xp.arctan2(xp.sqrt(h), xp.sqrt(1 - h))


def heat_3d(xp, u):
    mid = u[1:-1, 1:-1, 1:-1]
    return mid + 0.125 * (
        u[2:, 1:-1, 1:-1] + u[:-2, 1:-1, 1:-1] + u[1:-1, 2:, 1:-1] +
        u[1:-1, :-2, 1:-1] + u[1:-1, 1:-1, 2:] + u[1:-1, 1:-1, :-2] - 6 * mid)


def layer_norm(xp, x, gain, bias):
    gap = x - x.mean(axis=1, keepdims=True)
    spread = xp.sqrt((gap * gap).mean(axis=1, keepdims=True) + 1e-5)
    return gap / spread * gain + bias


def log_sum_exp(xp, x):
    top = xp.amax(x, axis=1)
    return top + xp.log(xp.exp(x - top[:, None]).sum(axis=1))


def black_scholes(xp, spot, strike, years):
    root = 0.3 * xp.sqrt(years + 0.25)
    d = (xp.log((spot + 1) / (strike + 1)) + 0.065 * (years + 0.25)) / root

    def normal(x):
        return 0.5 + 0.5 * xp.erf(x * 0.70710678)
    discounted = (strike + 1) * xp.exp(-0.02 * (years + 0.25))
    return (spot + 1) * normal(d) - discounted * normal(d - root)


def max_pool(xp, x):
    rows, cols = x.shape
    return xp.amax(x.reshape(rows // 2, 2, cols // 2, 2), axis=(1, 3))


def covariance(xp, x):
    gap = x - x.mean(axis=0)
    return gap.T @ gap / (x.shape[0] - 1)


def wave(xp, u, old):
    around = (xp.roll(u, 1, 0) + xp.roll(u, -1, 0) +
              xp.roll(u, 1, 1) + xp.roll(u, -1, 1))
    return 2 * u - old + 0.25 * (around - 4 * u)


def with_gradients(xp, loss, *arguments):
    which = tuple(range(len(arguments)))
    gradients, value = xp.func.grad_and_value(loss, which)(*arguments)
    return *gradients, value


def network(xp, x, wanted, *weights):
    def loss(w, b, v, c):
        hidden = xp.tanh(x @ w / w.shape[0] - b)
        return ((hidden @ v / v.shape[0] + c - wanted)**2).mean()
    return with_gradients(xp, loss, *weights)


def mixture(xp, x, *parameters):
    def likelihood(means, log_scales, log_weights):
        z = (x[:, None] - means) * xp.exp(-log_scales)
        logs = log_weights - log_scales.sum(axis=1) - 0.5 * (z * z).sum(axis=2)
        return xp.logsumexp(logs, 1).mean()
    return with_gradients(xp, likelihood, *parameters)


PROGRAMS = {
    'affine': lambda xp, x: 2 * x + 1,
    'standardise': lambda xp, x: (x - x.mean(axis=0)) / deviation(xp, x, 0),
    'jacobi': lambda xp, u: 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] +
                                    u[1:-1, :-2] + u[1:-1, 2:]),
    'compute': lambda xp, a, b: xp.clip(a, 0.2, 0.8) * 4 + b * 3 + 9,
    'go_fast': lambda xp, a: a + xp.tanh(xp.diagonal(a)).sum(),
    'gesummv': lambda xp, a, b, x: 1.5 * (a @ x) + 1.2 * (b @ x),
    'atax': lambda xp, a, x: (a @ x) @ a,
    'rank_two': lambda xp, a, u, v: (a + u[:, None] * v
                                     + (1 - u)[:, None] * v**2),
    'cosine': lambda xp, a, b: (a * b).sum(axis=1) / xp.sqrt(
        (a * a).sum(axis=1) * (b * b).sum(axis=1)),
    'symmetrise': lambda xp, a: (a + a.T) / 2,
    'mean_square': lambda xp, a, b: ((a - b)**2).mean(),
    **{each.__name__: each for each in (
        softmax, nearest, forces, arc_distance, heat_3d, layer_norm,
        log_sum_exp, black_scholes, max_pool, covariance, wave, network,
        mixture)},
}


def noise(positions, salt):
    """The same numbers in [0, 1) as arrays.cpp makes. They take 64 bits."""
    x = (positions + 7919 * salt) * 1540483477 & 0xffffffff
    return ((x ^ x >> 15) * 668265263 & 0xffffffff) >> 8


def seconds_for(call, wait, calls):
    """The median of several turns of calls in a row, and the result."""
    turns = []
    for _ in range(9 if calls > 1 else 4):
        start = time.perf_counter()
        for _ in range(calls):
            result = call()
        wait(result)
        turns.append((time.perf_counter() - start) / calls)
    return statistics.median(turns[1:]), result


def in_numpy(program, shapes):
    import numpy as np
    inputs = [(noise(np.arange(np.prod(shape)), salt) / 2**24)
              .astype('float32').reshape(shape)
              for salt, shape in enumerate(shapes)]
    yield 'NumPy', *seconds_for(lambda: program(np, *inputs), id, 1)


class JaxNames:
    """jax.numpy, with the functions that JAX keeps elsewhere."""

    def __init__(self, jax):
        self.__dict__.update(vars(jax.numpy), rsqrt=jax.lax.rsqrt,
                             erf=jax.lax.erf, softmax=jax.nn.softmax,
                             logsumexp=jax.nn.logsumexp)

        def grad_and_value(f, which):
            return lambda *xs: jax.value_and_grad(f, which)(*xs)[::-1]
        self.func = types.SimpleNamespace(grad_and_value=grad_and_value)


def on_gpu(program, shapes):
    os.environ['XLA_PYTHON_CLIENT_PREALLOCATE'] = 'false'
    import jax
    import torch
    # Neither may round a product's factors to TF32.
    jax.config.update('jax_default_matmul_precision', 'highest')
    inputs = [(noise(torch.arange(torch.Size(shape).numel(), device='cuda'),
                     salt) / 2**24).reshape(shape)
              for salt, shape in enumerate(shapes)]
    torch.cuda.synchronize()
    # One call of JAX is mostly waiting, so a turn has many.
    shared, names = [jax.dlpack.from_dlpack(x) for x in inputs], JaxNames(jax)
    jitted = jax.jit(lambda *xs: program(names, *xs))
    yield 'jax.jit', *seconds_for(lambda: jitted(*shared),
                                  jax.block_until_ready, 40)
    torch.compiler.reset()
    compiled = torch.compile(program, dynamic=False)
    yield 'torch.compile', *seconds_for(lambda: compiled(torch, *inputs),
                                        lambda _: torch.cuda.synchronize(), 40)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('device', choices=['cpu', 'gpu'])
    is_gpu = parser.parse_args().device == 'gpu'
    for needed in ['torch', 'jax'] if is_gpu else ['numpy']:
        if not importlib.util.find_spec(needed):
            sys.exit(f'{needed} is not installed for {sys.executable}')
    for line in sys.stdin:
        name, *words = line.split()
        shapes = [tuple(map(int, word.split(','))) for word in words]
        peers = (on_gpu if is_gpu else in_numpy)(PROGRAMS[name], shapes)
        peer, seconds, result = min(peers, key=lambda each: each[1])
        flat = (result[0] if isinstance(result, tuple) else result).reshape(-1)
        last = len(flat) - 1
        print(peer, seconds, *(float(flat[k * last // (SAMPLES - 1)])
                               for k in range(SAMPLES)), flush=True)


if __name__ == '__main__':
    main()
