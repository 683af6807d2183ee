"""Random array programs, which are run in NumPy as they are made."""
import random
from dataclasses import dataclass

import numpy as np

import model
from model import Unfit, require

REDUCTIONS = ['sum'] * 3 + ['prod', 'amin', 'amax', 'argmin', 'argmax', 'mean',
                            'variance', 'stddev', 'any', 'all']
MOST_ELEMENTS = 300000


@dataclass
class Memory:
    error: float = 0


@dataclass
class Value:
    """A view of a buffer if it has memory, and otherwise an expression."""
    name: str
    data: np.ndarray
    own_error: float = 0
    memory: Memory = None
    is_kept: bool = False

    @property
    def error(self):
        return self.memory.error if self.memory else self.own_error

    @property
    def operand(self):
        return self.name if self.is_kept else '~' + self.name


def listed(numbers):
    return ' '.join(map(str, [len(numbers), *numbers]))


class Program:
    def __init__(self, seed, types, shapes):
        self.random = random.Random(seed)
        self.types = self.random.sample(types, 2)
        self.lines, self.expected, self.kept, self.names = [], [], [], 0
        self.touched, self.shared = set(), []
        large_work = self.random.choice([1, 1, 2**18])
        self.lines.append(f'begin {self.random.choice(shapes)} {large_work}')
        self.extents = self.choose_extents()
        for _ in range(2):
            self.keep(self.attempt(lambda: self.upload(self.shape())))
        for _ in range(self.random.randint(1, 3)):
            self.attempt(self.statement)
        changed = [each for each in self.kept if each.name in self.touched]
        for each in changed or [self.attempt(lambda: self.expression(3))]:
            self.show(each)

    def chance(self, share):
        return self.random.random() < share

    def choose_extents(self):
        pick = self.random.choice
        extents = [pick([1, 2, 3, 3, 4, 5, 7]), pick([2, 3, 4, 6, 9, 17, 33])]
        extents.append(pick([0, 1, 5, 16, 33, 40, 70, 129, 300, 1100]))
        if self.chance(0.06):
            extents[2] = pick([4200, 17000, 70001])
        return extents

    def shape(self):
        while True:
            rank = self.random.choice([0, 1, 1, 2, 2, 2, 2, 3, 3, 4])
            shape = self.random.choices(self.extents, k=rank)
            if np.prod(shape, dtype=float) <= MOST_ELEMENTS:
                return shape

    def attempt(self, step):
        """Repeats a step until it is fit."""
        while True:
            lines = len(self.lines)
            try:
                return step()
            except Unfit:
                del self.lines[lines:]

    def define(self, verb, text, data, error=0, memory=None):
        require(np.size(data) <= MOST_ELEMENTS and np.ndim(data) <= 4)
        # One empty step empties all that follow, so most are tried again.
        require(np.size(data) > 0 or 0 in self.extents or self.chance(0.1))
        self.names += 1
        name = f'v{self.names}'
        self.lines.append(f'{verb} {name} {text}')
        return Value(name, data if memory else np.array(data), error, memory)

    def keep(self, value):
        value.is_kept = True
        self.kept.append(value)
        return value

    def show(self, *values):
        verb = 'show' if len(values) == 1 else 'together'
        self.lines.append(' '.join([verb] + [x.operand for x in values]))
        self.expected += [(x.data.copy(), x.error) for x in values]

    def upload(self, shape, dtype=None, low=-4, high=9):
        require(np.prod(shape, dtype=float) <= MOST_ELEMENTS)
        dtype = np.dtype(dtype or self.random.choice(self.types))
        source = np.random.RandomState(self.random.getrandbits(32))
        data = source.randint(low if dtype.kind in 'if' else 0,
                              2 if dtype == bool else high, shape)
        data = np.array(data, dtype)
        if dtype.kind == 'f' and data.size and self.chance(0.15):
            for special in self.random.choices([np.nan, np.inf, -np.inf], k=2):
                data.flat[self.random.randrange(data.size)] = special
        text = ' '.join(map(str, data.astype(float).flat))
        return self.define('upload', f'{dtype} {listed(shape)} {text}', data,
                           memory=Memory())

    def axis(self, x):
        require(x.data.ndim > 0)
        return self.random.randrange(-x.data.ndim, x.data.ndim)

    def subscript(self, extent):
        if extent > 0 and self.chance(0.2):
            return self.random.randrange(-extent, extent)
        if self.chance(0.4):
            return slice(None, None, self.random.choice([1, 1, -1]))
        ends = [None, None, 0, 1, -1, 2, -2, extent // 2, extent + 1]
        first, last = self.random.choices(ends, k=2)
        return slice(first, last, self.random.choice([1, 1, 1, 2, -1, -3]))

    def select(self, x, subscripts=None):
        if subscripts is None:
            used = self.random.randint(0, x.data.ndim)
            subscripts = [self.subscript(n) for n in x.data.shape[:used]]
            if self.chance(0.25):
                subscripts.insert(self.random.randint(0, used), None)
        words = ['new' if s is None else f'at {s}' if isinstance(s, int)
                 else f'cut {s.start} {s.stop} {s.step}' for s in subscripts]
        return self.define('select', ' '.join([x.operand] + words),
                           x.data[(*subscripts, ...)], x.error, x.memory)

    def transposed(self, x):
        axes = self.random.sample(range(x.data.ndim), x.data.ndim)
        return self.define('transposed', f'{x.operand} {listed(axes)}',
                           x.data.transpose(axes), x.error, x.memory)

    def view(self, x):
        for _ in range(self.random.choice([0, 1, 1, 2])):
            x = self.select(x) if self.chance(0.7) else self.transposed(x)
        return x

    def reshaped(self, x):
        shape = self.random.sample(x.data.shape, x.data.ndim)
        if x.data.size and self.chance(0.6):
            shape = shape[:self.random.randint(0, len(shape))] + [-1]
        return self.define('reshaped', f'{x.operand} {listed(shape)}',
                           x.data.reshape(shape), x.error)

    def shifted(self, x):
        how = [self.axis(x), self.random.choice([1, -1, 2, -5, 0, 40]),
               self.random.randrange(len(model.EDGES))]
        return self.define('shifted', f'{x.operand} {listed(how)}',
                           model.shifted(x.data, *how), x.error)

    def take(self, x):
        axis = self.axis(x)
        extent = x.data.shape[axis]
        require(extent > 0)
        shape = self.random.choices(self.extents[:2],
                                    k=self.random.randint(0, 2))
        at = self.upload(shape, self.random.choice(['int32', 'int64']), -2,
                         extent + 2)
        return self.define('take', f'{x.operand} {at.operand} {axis}',
                           x.data.take(at.data, axis, mode='clip'), x.error)

    def cast(self, x, dtype=None):
        dtype = np.dtype(dtype or self.random.choice(self.types))
        error = x.error and x.error + model.rounding(x.data)
        return self.define('cast', f'{x.operand} {dtype}',
                           model.cast(x.data, dtype, error), error)

    def concatenate(self, x):
        axis, x = self.axis(x), self.share(x)
        subscripts = [slice(None, None, 1)] * (axis % x.data.ndim)
        part = slice(self.random.choice([None, 1, -2]), None,
                     self.random.choice([1, -1, 2]))
        y = self.select(x, subscripts + [part])
        x, y = self.random.sample([x, y], 2)
        return self.define('concatenate', f'{x.operand} {y.operand} {axis}',
                           np.concatenate([x.data, y.data], axis), x.error)

    def unary(self, x):
        name = self.random.choice(['abs', 'negate', 'lambda'])
        return self.define('call', f'{x.operand} {name} None 0',
                           *model.unary(name, x.data, x.error))

    def reduce(self, x, keeps=None):
        name = self.random.choice(REDUCTIONS + ['cumsum'])
        keeps = self.chance(0.3) if keeps is None else keeps
        is_whole = name != 'cumsum' and self.chance(0.2)
        axis = None if is_whole else self.axis(x)
        return self.define(
            'call', f'{x.operand} {name} {axis} {int(keeps)}',
            *model.reduction(name, x.data, axis, keeps, x.error))

    def share(self, x):
        """The same value, under a name that can be used more than once."""
        x.is_kept = True
        self.shared.append(x)
        return x

    def beside(self, x, depth):
        """Something that broadcasts with x."""
        kind = self.random.random()
        if kind < 0.15:
            dtype = self.random.choice(self.types)
            n = self.random.randint(1, 3)
            return self.define('number', f'{dtype} {n}', np.array(n, dtype))
        if kind < 0.45:
            return self.reduce(self.share(x), True)
        if kind < 0.6:
            shape = [n if self.chance(0.7) else 1 for n in x.data.shape]
            return self.upload(shape[self.random.randint(0, len(shape)):])
        if kind < 0.75:
            step = self.random.choice([self.shifted, self.transposed,
                                       self.select])
            return step(self.share(x))
        return self.expression(depth)

    def require_broadcast(self, *values):
        try:
            shape = np.broadcast_shapes(*(x.data.shape for x in values))
        except ValueError:
            raise Unfit from None
        require(np.prod(shape, dtype=float) <= MOST_ELEMENTS)

    def binary(self, x, depth=1):
        op = self.random.choice(list('++--**/%^<') + ['=='])
        x, y = self.random.sample([x, self.beside(x, depth)], 2)
        self.require_broadcast(x, y)
        return self.define(
            op, f'{x.operand} {y.operand}',
            *model.binary(op, x.data, y.data, (x.error, y.error)))

    def cond(self, x):
        test = self.binary(self.share(x), 0)
        y = self.cast(self.beside(x, 1), x.data.dtype)
        require(test.error == 0)
        self.require_broadcast(test, x, y)
        return self.define('cond', f'{x.operand} {y.operand} {test.operand}',
                           np.where(test.data, x.data, y.data),
                           max(x.error, y.error))

    def matmul(self, x):
        require(x.data.ndim > 0 and x.error == 0)
        shape = [x.data.shape[-1], self.random.choice(self.extents)]
        y = self.upload(self.random.choice(
            [shape[:1], shape, shape, list(x.data.shape[-3:-2]) + shape]))
        require(x.data.size * shape[1] <= 10 * MOST_ELEMENTS)
        return self.define('matmul', f'{x.operand} {y.operand}',
                           model.matmul(x.data, y.data))

    def expression(self, depth, start=None):
        if depth == 0:
            return start or self.view(self.random.choice(self.kept))
        x = self.expression(depth - 1, start)
        steps = [self.reshaped, self.shifted, self.take, self.cast, self.cond,
                 self.concatenate, self.unary, self.matmul, self.transposed]
        steps += [self.select] * 2 + [self.reduce] * 4 + [self.binary] * 6
        return self.random.choice(steps)(x)

    def forget_shared(self, but):
        for name in {x.name for x in self.shared} - {x.name for x in but}:
            if self.chance(0.8):
                self.lines.append(f'drop {name}')

    def write(self):
        whole = self.random.choice([x for x in self.kept if x.memory])
        target = self.share(self.view(whole))
        how = self.random.choice(['assign'] * 6 + ['copy', 'fill', 'kernel'])
        if how in ('fill', 'kernel'):
            require(whole.error == 0 and target.data.size > 0)
            require(target.data.flags.c_contiguous if how == 'fill'
                    else target.data.ndim == 1
                    and target.data.dtype == 'int32')
            self.lines.append(f'overwrite {target.name} {how}')
            target.data[...] = 0 if how == 'fill' else target.data + 1
        else:
            start = self.random.choice([target, target, None])
            x = self.expression(self.random.randint(0, 3), start)
            self.require_broadcast(x, target)
            shape = np.broadcast_shapes(x.data.shape, target.data.shape)
            require(shape == target.data.shape)
            require(how == 'assign' or (shape == x.data.shape and shape))
            x = self.cast(x, target.data.dtype)
            self.forget_shared(self.kept + [target])
            self.lines.append(f'assign {target.name} {x.operand}'
                              if how == 'assign' else
                              f'overwrite {target.name} copy {x.operand}')
            target.data[...] = x.data
            whole.memory.error = max(whole.error, x.error)
        self.touched |= {whole.name}

    def statement(self):
        self.shared = []
        kind = self.random.random()
        if kind < 0.45:
            return self.write()
        x = self.expression(self.random.randint(1, 4))
        if kind < 0.85:
            x = self.define('hold', x.operand, x.data, x.error)
            self.forget_shared(self.kept)
            self.touched |= {self.keep(x).name}
            if self.chance(0.6):
                self.attempt(self.write)
            elif self.chance(0.2):
                self.release()
        elif kind < 0.92:
            require(x.data.ndim > 0)
            x = self.define('eval', x.operand, x.data.copy(),
                            memory=Memory(x.error))
            self.touched |= {self.keep(x).name}
        else:
            self.show(self.share(x), self.expression(1, x))

    def release(self):
        buffers = [x for x in self.kept if x.memory]
        if len(buffers) > 1:
            self.lines.append(f'release {buffers[0].name}')
            self.kept = [x for x in self.kept if x is not buffers[0]]
