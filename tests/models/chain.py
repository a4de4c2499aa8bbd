"""A model whose parameters all have one type, so that only its outputs show which is bound where."""

import re

import numpy as np

import pirls
from pirls.cli.main import main

LAYERS = 4
TYPE = "tensor<3xf32>"
INPUT = f"""(%0) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[3]}} : () -> {TYPE}"""


def save_chain(path, offset=0):
    """x * w0 + w1, and so on. Nothing uses `spare0` and `spare1`, and adding `nought` changes nothing."""
    program = pirls.loads(f"// pir version=4 trainable=true\n{{\n{INPUT}\n}}")
    value = program.inputs["x"]
    for index in range(LAYERS):
        weight = program.add_parameter(f"w{index}", np.float32([2, 3, 5]) + 7 * index + offset)
        value = program.insert(["multiply", "add"][index % 2], [value, weight]).results[0]
        if index % 2:
            program.add_parameter(f"spare{index // 2}", np.float32([-1, -2, -3]) * index)
        if index == 1:
            value = program.insert(
                "add", [value, program.add_parameter("nought", np.zeros(3, "f4"))]
            ).results[0]
    program.insert("fetch", [value], {"name": "y"})
    pirls.save(program, path)
    return path


def numbers_in_order_of_use(path):
    program = pirls.load(path)
    names = {value: name for name, value in program.parameters.items()}
    used = (names[value] for op in program.walk() for value in op.operands if value in names)
    return [numbers for name in used if any(numbers := np.asarray(program.weights[name]).tolist())]


def edited(text, chance):
    """The text after renaming, swapping, moving and deleting parameters, which keeps what it computes."""
    lines = text.splitlines()
    for name in chance.sample(["spare0", "spare1", "nought"], chance.randint(0, 3)):
        [line] = [line for line in lines if f'"{name}"' in line]
        lines.remove(line)
        use = re.compile(rf'\((%\d+)\) = "pd_op.add" \((%\d+), {line.split()[0][1:-1]}\)')
        for found in [*filter(None, map(use.search, lines))]:
            lines = [re.sub(rf"{found[1]}\b", found[2], each) for each in lines if each != found.string]
    places = [index for index, line in enumerate(lines) if "builtin.parameter" in line]
    parameters = [lines[index] for index in places]
    names = [re.search(r'parameter_name:"(\w+)"', line)[1] for line in parameters]
    new_names = [*names]
    for index in chance.sample(range(len(names)), chance.randint(0, 3)):
        new_names[index] = f"{chance.choice('aoz')}{index}"
    if chance.random() < 0.4:
        one, other = chance.sample(range(len(names)), 2)
        new_names[one], new_names[other] = new_names[other], new_names[one]
    parameters = [
        each.replace(f'"{old}"', f'"{new}"')
        for each, old, new in zip(parameters, names, new_names, strict=True)
    ]
    if chance.random() < 0.5:
        chance.shuffle(parameters)
    for index, line in zip(places, parameters, strict=True):
        lines[index] = line
    return "\n".join(lines) + "\n"


def _command(*words):
    return lambda text, out: main([word.format(text=text, out=out) for word in words]) == 0


def _python(text, out):
    try:
        pirls.save(pirls.load(text), f"{out}/inference.json")
    except pirls.Error:
        return False
    return True


def _through_text(text, out):
    is_copied = main(["convert", str(text), "-o", f"{out}/copy.pir", "--with-weights"]) == 0
    return is_copied and main(["convert", f"{out}/copy.pir", "-o", f"{out}/inference.json"]) == 0


# Each writes the folder's inference.*, and says whether it did.
ROUTES = {
    "convert": _command("convert", "{text}", "-o", "{out}/inference.json"),
    "release": _command("convert", "{text}", "-o", "{out}", "--paddle", "3.0"),
    "with-weights": _command("convert", "{text}", "-o", "{out}", "--with-weights"),
    "onednn": _command("convert", "{text}", "-o", "{out}", "--target", "onednn"),
    "paddle2": _command("convert", "{text}", "-o", "{out}", "--target", "paddle2"),
    "edit": _command("edit", "{text}", "-o", "{out}"),
    "python": _python,
    "through-text": _through_text,
}


def text_of(model, folder, witness):
    """A text with weights, beside its JSON (`json`), with a record (`record`), or `both`."""
    folder.mkdir()
    text = folder / "net.pir"
    assert main(["convert", str(model), "-o", str(text), "--with-weights"]) == 0
    if witness != "record":
        (folder / "net.json").write_bytes(model.read_bytes())
    if witness == "json":
        text.write_text(text.read_text().partition("// weights-record")[0])
    return text
