"""What is a difference between two programs, and which ops show it."""

import random
from pathlib import Path

import pytest

from pirls.diffing.comparison import aligned_texts, compare
from pirls.documents.document import Document

PAIRS = Path(__file__).parents[1] / "data" / "pairs"
SAVED = sorted(path for path in PAIRS.glob("*/*.json") if path.with_suffix(".pir").exists())
EXACT = "// pir version=4 trainable=true\n"
T = "tensor<2xf32>"


def op(result, name, operands="", attributes="", type=T):
    values = [f"%{operand}" for operand in operands.split()]
    head = f'({f"%{result}" if result else ""}) = "{name if "." in name else f"pd_op.{name}"}"'
    types = f"({', '.join([T] * len(values))}) -> {type if result else ''}"
    return f"{head} ({', '.join(values)}) {{{attributes}}} : {types}"


def data(name):
    return op(name, "data", "", f'name:"{name}"')


def out(value, name="out"):
    return op("", "builtin.shadow_output", value, f'output_name:"{name}"')


def program(lines, header=""):
    document = Document(header + "\n".join(["{", *lines, "}"]))
    assert not document.source.errors()
    return document.source.programs[0]


def diff(before, after, header=""):
    return compare(program(before, header), program(after, header))


def shown(comparison):
    """Removed ops, added ops, and changed ops with what changed."""

    def short(op):
        return op.name.partition(".")[2]

    changed = [(short(c.after), *(d.kind for d in c.differences)) for c in comparison.changed]
    return [*map(short, comparison.removed)], [*map(short, comparison.added)], changed


def read(path):
    return Document(path.read_text(encoding="utf-8")).source.programs[0]


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_paddles_print_equals_its_json(path):
    printed, saved = read(path.with_suffix(".pir")), read(path)
    assert compare(printed, saved).equal and compare(saved, printed).equal


X, Y = data("x"), data("y")
TAIL = [op("r", "relu", "s"), op("t", "tanh", "r"), out("t")]
UNFUSED = [X, Y, op("m", "matmul", "x y"), op("s", "add", "m y"), *TAIL]
FUSED = [X, Y, op("s", "fc", "x y y"), *TAIL]


def test_a_fusion_shows_only_its_own_ops():
    assert shown(diff(UNFUSED, FUSED)) == (["matmul", "add"], ["fc"], [])


def test_aligned_texts_differ_only_in_the_fused_ops():
    table = Document("").table(program(FUSED))
    before, after = (set(text.splitlines()) for text in aligned_texts(diff(UNFUSED, FUSED), table, table))
    assert sorted(line.split(" (%")[1] for line in before ^ after) == [
        '2) = "pd_op.matmul"',
        '3) = "pd_op.add"',
        '3) = "pd_op.fc"',
    ]


def test_an_op_put_in_or_taken_out_shows_alone():
    short, long = [X, op("s", "exp", "x"), *TAIL], [X, op("e", "exp", "x"), op("s", "cast", "e"), *TAIL]
    assert shown(diff(short, long)) == ([], ["cast"], [])
    assert shown(diff(long, short)) == (["cast"], [], [])


def test_merged_twins_show_as_one_removed_op():
    before = [X, op("a", "exp", "x"), op("b", "exp", "x"), op("s", "add", "a b"), *TAIL]
    after = [X, op("a", "exp", "x"), op("s", "add", "a a"), *TAIL]
    assert shown(diff(before, after)) == (["exp"], [], [])


@pytest.mark.parametrize("operands", ["x y", "a b"])
def test_swapped_operands_show(operands):
    head = [X, Y, op("a", "exp", "x"), op("b", "exp", "y")]
    before, after = ([*head, op("s", "subtract", order), *TAIL] for order in (operands, operands[::-1]))
    assert shown(diff(before, after)) == ([], [], [("subtract", "operand", "operand")])


def test_a_rewiring_beside_a_removal_shows():
    before = [X, Y, op("s", "exp", "x"), *TAIL]
    after = [X, Y, op("r", "relu", "y"), *TAIL[1:]]
    assert shown(diff(before, after)) == (["exp"], [], [("relu", "operand")])


def test_twins_pair_up_by_their_users():
    def chain(values):
        fulls = [op(f"f{i}", "full", "", f"value:{value}") for i, value in enumerate(values)]
        random.Random(sum(values)).shuffle(fulls)
        return [data("v0"), *fulls, *(op(f"v{i + 1}", "add", f"v{i} f{i}") for i in range(len(values)))]

    comparison = diff(chain([1] * 30), chain([1] * 12 + [2] + [1] * 17))
    assert shown(comparison) == ([], [], [("full", "attribute")])
    assert comparison.changed[0].before.results[0].name == "%f12"


def test_a_type_that_changes_everywhere_is_marked_everywhere():
    comparison = diff(UNFUSED, [line.replace("<2x", "<3x") for line in UNFUSED])
    names = ["data", "data", "matmul", "add", "relu", "tanh"]
    assert shown(comparison) == ([], [], [(name, "type") for name in names])


def test_a_repeated_operand_type_is_compared():
    after = [X, op("s", "exp", "x").replace("(tensor<2x", "(tensor<3x")]
    assert shown(diff([X, op("s", "exp", "x")], after)) == ([], [], [("exp", "operand type")])


def test_reading_before_or_after_an_in_place_op_differs():
    write, use = op("w", "relu_", "x"), op("e", "exp", "x")
    assert shown(diff([X, use, write], [X, write, use])) == ([], [], [("exp", "order")])


def test_what_changes_with_each_run_is_no_difference():
    def run(n):
        attributes = f'fn_ptr:0x7f4da450054{n},op_callstack:["line {n}"],origin_id:{n}'
        kernel = op("k", "cinn_runtime.jit_kernel", "p", f"kernel_info:(0x55d0c0de120{n})")
        python = op("p", f"py_op.twice_-22823195012060{n}", "x", attributes)
        return [X.replace('" (', f'" [id:{n}] (', 1), python, kernel]

    assert diff(run(1), run(2)).equal and diff(run(1), run(2), EXACT).equal


@pytest.mark.parametrize(
    ("first", "second", "equal"),
    [
        (("0.123456789", EXACT), ("0.123456788", EXACT), False),
        (("0.123456789", ""), ("0.123456788", ""), False),
        (("0.123456789", ""), ("0.123456788", EXACT), False),
        (("0.123457", EXACT), ("0.123456789", EXACT), False),
        (("0.123457", ""), ("0.123456789", EXACT), True),
        (("0.123456", ""), ("0.123456789", EXACT), False),
        (("0", ""), ("-0", EXACT), False),
        (("nan", ""), ("nan", EXACT), True),
    ],
)
def test_floats_are_compared_to_the_digits_that_both_have(first, second, equal):
    a, b = (program([op("f", "full", "", f"value:{value}")], header) for value, header in (first, second))
    assert compare(a, b).equal == compare(b, a).equal == equal


def test_an_old_name_equals_todays():
    old = op("w", "builtin.get_parameter", "", 'is_persisable:[true],parameter_name:"w"')
    new = op("w", "builtin.parameter", "", 'parameter_name:"w",persistable:[true]')
    assert diff([old], [new]).equal


def loop(body, arguments="%a {}, %b {}"):
    return [X, Y, '(%p, %q) = "pd_op.while" (cond=%x, inputs=%x, %y) {', f"^{arguments}", *body, "}"]


def test_regions_and_their_arguments_are_compared():
    body = [op("s", "subtract", "a b"), op("", "cf.yield", "x s b")]
    assert diff(loop(body), loop(body)).equal
    assert not diff(loop(body), loop(body, "%b {}, %a {}")).equal
    flagged = loop(body, "%a {stop_gradient:true}, %b {}")
    assert shown(diff(loop(body), flagged)) == ([], [], [("while", "attribute")])
    assert shown(diff(loop(body), loop([op("s", "add", "a b"), body[1]]))) == (["subtract"], ["add"], [])


def test_an_op_that_leaves_a_loop_is_marked():
    full, end = op("f", "full"), op("", "cf.yield", "x f b")
    assert shown(diff(loop([full, end]), [full, *loop([end])])) == ([], [], [("full", "block")])


def test_keyword_arguments_are_compared():
    first, second = (["^kw:", f"%kwarg_{name} {{}}", op("r", "relu", f"kwarg_{name}")] for name in "ab")
    assert diff(first, first).equal
    assert shown(diff(first, second)) == ([], [], [("module", "count")])


def test_undefined_values_pair_up_by_their_uses():
    assert diff([op("s", "add", "7 8")], [op("s", "add", "9 7")]).equal
    assert not diff([op("s", "add", "7 8")], [op("s", "add", "7 7")]).equal


def test_a_chain_longer_than_pythons_stack():
    chain = [op(f"v{i + 1}", "relu", f"v{i}") for i in range(3000)]
    changed = [*chain[:1500], op("v1501", "exp", "v1500"), *chain[1501:]]
    assert shown(diff([data("v0"), *chain], [data("v0"), *changed])) == (["relu"], ["exp"], [])


def random_graph(rng):
    """Nodes as (name, operands, attribute, size), from so few kinds that there are many twins."""
    nodes = [("full", (), 0, 2)] * rng.randint(1, 6)
    for _ in range(rng.randint(1, 40)):
        name, arity = rng.choice([("full", 0), ("relu", 1), ("add", 2), ("add", 2)])
        nodes.append((name, tuple(rng.choices(range(len(nodes)), k=arity)), 0, 2))
    size = len(nodes)
    for copy in range(1, rng.randint(1, 3)):  # the copies share the first node
        nodes += [(n, tuple(o and o + copy * size for o in os), a, s) for n, os, a, s in nodes[:size]]
    return nodes


def written(nodes, rng):
    """With random names, in a random order that defines each value before its uses."""
    names, ranks = rng.sample(range(1, 1000), len(nodes)), []
    for _, operands, _, _ in nodes:
        ranks.append(max((ranks[operand] for operand in operands), default=0) + rng.random())
    lines = [
        op(names[i], name, " ".join(str(names[o]) for o in operands), f"k:{k}", f"tensor<{size}xf32>")
        for i, (name, operands, k, size) in enumerate(nodes)
    ]
    return [lines[index] for index in sorted(range(len(nodes)), key=ranks.__getitem__)]


SEEDS = range(150)


def test_renaming_and_reordering_are_no_difference():
    for seed in SEEDS:
        rng = random.Random(seed)
        nodes = random_graph(rng)
        assert diff(written(nodes, rng), written(nodes, rng)).equal, seed


@pytest.mark.parametrize("mutation", ["name", "attribute", "type", "operand", "addition"])
def test_any_single_mutation_is_a_difference(mutation):
    for seed in SEEDS[:40]:
        rng = random.Random(seed)
        nodes = random_graph(rng)
        at = rng.randrange(2, len(nodes)) if len(nodes) > 2 else 1
        if mutation == "operand":  # among twins, a rewiring may give the same graph again
            nodes = [(name, operands, index, 2) for index, (name, operands, _, _) in enumerate(nodes)]
            nodes[at] = ("add", (0, 1 % at), at, 2)
        name, operands, k, size = nodes[at]
        mutated = [*nodes, nodes[at]] if mutation == "addition" else [*nodes]
        mutated[at] = {
            "name": ("exp", operands, k, size),
            "attribute": (name, operands, k + 1, size),
            "type": (name, operands, k, size + 1),
            "operand": (name, (rng.randrange(1, at) if at > 1 else 0, 0), k, size),
            "addition": nodes[at],
        }[mutation]
        assert diff(written(nodes, rng), written(mutated, rng)).equal == (nodes == mutated), seed


def test_an_added_input_moves_no_other():
    assert shown(diff([X, Y], [data("w"), X, Y])) == ([], ["data"], [])


@pytest.mark.parametrize(("written", "is_equal"), [("y", False), ("b", False), ("x", True)])
def test_a_vector_shares_its_tensors(written, is_equal):
    start = [X, Y, op("v", "builtin.combine", "x y"), op("b", "builtin.slice", "v", "index:1")]
    write, read = op("w", "relu_", written), op("r", "exp", "b")
    assert diff([*start, write, read], [*start, read, write]).equal == is_equal


def test_combine_itself_reads_nothing():
    combine, write, read = op("v", "builtin.combine", "x y"), op("w", "relu_", "x"), op("s", "add_n", "v")
    assert diff([X, Y, combine, write, read], [X, Y, write, combine, read]).equal


@pytest.mark.parametrize(
    ("view", "is_equal"), [("share_data", False), ("view_shape", False), ("assign", True)]
)
def test_a_view_shares_its_tensor(view, is_equal):
    start, write, read = [X, op("v", view, "x")], op("w", "tanh_", "v"), op("r", "sin", "x")
    assert diff([*start, write, read], [*start, read, write]).equal == is_equal
