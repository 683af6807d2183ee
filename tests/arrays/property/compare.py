"""Runs random array programs in Quoth, and compares them with NumPy."""
import argparse
import subprocess
import sys
import tempfile
import warnings

import numpy as np

import model
from generator import Program


def fault_in(line, wanted, error):
    """What is wrong with a line of the interpreter's, if anything."""
    name, rank, *rest = line.split()
    if name != model.OPENCL_NAMES[wanted.dtype.name]:
        return f'{line[:400]}, where {wanted.dtype} is due'
    shape, words = tuple(map(int, rest[:int(rank)])), rest[int(rank):]
    if shape != wanted.shape:
        return f'the shape is {shape}, and not {wanted.shape}'
    wanted = wanted.ravel()
    if model.is_real(wanted):
        got = np.array([float(word) for word in words])
        is_right = np.isclose(got, wanted, 0, error, equal_nan=True)
    else:
        got = np.array([int(word) for word in words], wanted.dtype)
        is_right = got == wanted
    at = np.flatnonzero(~is_right)[:5]
    return f'at {at}: {got[at]}, and not {wanted[at]}' if at.size else None


def faults_of(program, output):
    lines = list(read_until_end(output))
    if len(lines) != len(program.expected):
        return [line[:400] for line in lines] + ['other results are due']
    faults = (fault_in(line, *due)
              for line, due in zip(lines, program.expected))
    return [each for each in faults if each]


def read_until_end(output):
    for line in output:
        if line == 'end\n':
            return
        yield line.strip()
    yield 'the interpreter has ended'


def check(interpreter, programs):
    """The seeds of the programs that differ."""
    failed = []
    with tempfile.TemporaryFile('w+') as text:
        for program in programs.values():
            print(*program.lines, 'end', sep='\n', file=text)
        text.seek(0)
        with subprocess.Popen([interpreter], stdin=text, text=True,
                              stdout=subprocess.PIPE) as running:
            for seed, program in programs.items():
                faults = faults_of(program, running.stdout)
                if faults:
                    failed.append(seed)
                    listing = (line[:150] for line in program.lines)
                    print(f'seed {seed}:', *listing, *faults, sep='\n  ',
                          flush=True)
                if any('has ended' in each for each in faults):
                    break
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('interpreter')
    parser.add_argument('--first', type=int, default=0, help='the first seed')
    parser.add_argument('--count', type=int, default=20)
    parser.add_argument('--also', type=int, nargs='*', default=[],
                        help='more seeds')
    parser.add_argument('--shapes', nargs='+', default=['cpu', 'gpu'],
                        choices=['cpu', 'gpu', 'own'],
                        help='which devices the kernels are planned for')
    asked = parser.parse_args()
    status = subprocess.call([asked.interpreter], stdin=subprocess.DEVNULL)
    if status != 0:
        print('the interpreter cannot run here; it needs doubles')
        return status
    warnings.simplefilter('ignore', RuntimeWarning)
    seeds = asked.also + list(range(asked.first, asked.first + asked.count))
    failed = []
    for start in range(0, len(seeds), 200):
        failed += check(asked.interpreter,
                        {seed: Program(seed, model.TYPES, asked.shapes)
                         for seed in seeds[start:start + 200]})
    print(f'{len(seeds)} programs; these differ: {failed}')
    return 1 if failed else 0


if __name__ == '__main__':
    sys.exit(main())
