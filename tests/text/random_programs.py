"""Seeded programs that use every type and attribute that has a JSON form."""

import math
import struct

from pirls.dialects.pd_op import DTYPES, LAYOUTS
from pirls.dialects.registry import TYPE_KINDS
from pirls.ir import types
from pirls.ir.attributes import Attribute, to_f32
from pirls.ir.operations import Argument, Block, Operation, Region, Value
from pirls.ir.program import Program

ELEMENTS = [types.SimpleType(kind.kind) for kind in TYPE_KINDS.values() if kind.size]
PIECES = [
    "a",
    "卷积",
    "🙂",
    '"',
    "\\",
    "\n",
    "\r",
    "\t",
    "\u2028",
    "//",
    "}",
    ",",
    " ",
    "%1",
    "\x1b[0m",
    "\ufeff",
]
OP_NAMES = ["pd_op.full", "pd_op.pool2d", "pd_op.relu", "custom_op.mine", "my.op", "builtin.constant"]
ATTRIBUTE_NAMES = ["value", "shape", "dtype", "strides", "place", "struct_name", "a b", "名", "x@GRAD"]


class Generator:
    def __init__(self, random):
        self.random = random
        self.kinds = set()

    def some(self, make, most=3):
        return tuple(make() for _ in range(self.random.randint(0, most)))

    def pick(self, *choices):
        return self.random.choice(choices)

    def integer(self, bits=64):
        return self.pick(0, 1, -1, 7, 2 ** (bits - 1) - 1, -(2 ** (bits - 1)))

    def finite(self):
        noise = struct.unpack("d", self.random.randbytes(8))[0]
        return self.pick(0.0, -0.0, 1.0, 0.1, 1e-5, 16777217.0, noise if abs(noise) < 1e38 else 2.5)

    def real(self):
        return self.pick(self.finite(), self.finite(), math.inf, -math.inf, math.nan)

    def string(self):
        return "".join(self.some(lambda: self.pick(*PIECES), 4))

    def dims(self):
        return self.some(lambda: self.pick(-1, 0, 1, 3, 224))

    def stored(self):
        rest = (self.pick(*LAYOUTS), self.some(self.dims, 2), self.pick(0, 8))
        return self.pick(*ELEMENTS), self.dims(), *self.pick((), rest)

    def dense(self):
        return types.DenseTensor(*self.stored())

    def mesh(self):
        names = self.pick(("d0", "d1"), ("dp", self.string()))
        return Attribute("process_mesh", ((2, 2), (0, 1, 2, 3), names))

    def dist(self):
        mapping = self.some(lambda: self.pick(-1, 0, 1))
        return Attribute("tensor_dist", (self.mesh(), mapping, self.pick((), ((0, 0),), ((0, 1), (1, 4)))))

    def type(self):
        element, layout = self.pick(*ELEMENTS), self.pick(*LAYOUTS)
        made = self.pick(
            self.dense,
            self.dense,
            lambda: element,
            lambda: types.SimpleType(self.pick("null", "stack", "inlet", "outlet")),
            lambda: types.Vector(self.some(self.type, 2)),
            lambda: types.SelectedRows(*self.stored()),
            lambda: types.TensorArray(element, self.dims(), layout),
            lambda: types.SparseCooTensor(
                element, self.dims(), self.dims(), layout, self.dense(), self.dense()
            ),
            lambda: types.SparseCsrTensor(element, self.dims(), layout, *(self.dense() for _ in range(3))),
            lambda: types.DistTensor(self.dense(), self.dist(), self.pick(None, self.dims())),
            lambda: self.pick(types.OpaqueType("my.thing<3>"), types.OpaqueType("", '{"#":"9.t_new"}')),
        )()
        self.kinds.add(made.id)
        return made

    def scalar(self):
        return self.pick(
            ("bool", True),
            ("int32", self.integer(32)),
            ("int64", self.integer()),
            ("float16", 3),
            ("bfloat16", 3.0),
            ("uint64", 2**64 - 1),
            ("float32", to_f32(self.finite())),
            ("float64", self.finite()),
            ("complex128", complex(self.finite(), self.finite())),
        )

    def attribute(self):
        makers = {
            "bool": lambda: self.pick(True, False),
            "i32": lambda: self.integer(32),
            "i64": self.integer,
            "index": self.integer,
            "f32": lambda: to_f32(self.real()),
            "f64": self.real,
            "c64": lambda: complex(to_f32(self.finite()), to_f32(self.finite())),
            "c128": lambda: complex(self.finite(), self.finite()),
            "str": self.string,
            "tensorname": self.string,
            "array": lambda: self.some(self.attribute),
            "type": self.type,
            "null": lambda: None,
            "intarray": lambda: self.some(self.integer),
            "scalar": self.scalar,
            "dtype": lambda: self.pick(*DTYPES),
            "layout": lambda: self.pick(*LAYOUTS),
            "place": lambda: self.pick((0, 0, ""), (1, 0, ""), (1, 3, ""), (2, 1, ""), (9, 0, self.string())),
            "process_mesh": lambda: self.mesh().value,
            "tensor_dist": lambda: self.dist().value,
            "op_dist": lambda: (
                self.mesh(),
                self.some(self.dist, 2),
                self.some(self.dist, 2),
                self.pick(-1, 2),
            ),
            "opaque": lambda: self.pick(("my.thing<3>", ""), ("", '{"#":"1.a_new","D":[1]}')),
        }
        kind = self.pick(*makers)
        made = Attribute(kind, makers[kind]())
        self.kinds.add(made.id)
        return made

    def fill(self, block, visible, depth):
        for _ in range(self.random.randint(0 if depth else 1, 4)):
            nested = depth < 2 and self.random.random() < 0.25
            name = self.pick("pd_op.if", "pd_op.while", "my.loop") if nested else self.pick(*OP_NAMES)
            op = Operation(name, dict(self.some(lambda: (self.pick(*ATTRIBUTE_NAMES), self.attribute()))))
            block.append(op)
            op.operands = self.some(lambda: self.pick(None, *visible))  # noqa: B023
            for _ in range(self.random.randint(1, 2) if nested else 0):
                inner = Block(op)
                inner.arguments += [Argument("", type, inner) for type in self.some(self.type, 2)]
                op.regions = (*op.regions, Region([inner]))
                self.fill(inner, visible + inner.arguments, depth + 1)
            op.results = [Value("", type, op) for type in self.some(self.type, 2)]
            visible = visible + op.results

    def program(self):
        program = Program(self.random.randint(1, 4), self.pick(True, False))
        self.fill(program.block, [], 0)
        return program
