import io
import random
import struct

import pytest

import pirls
from pirls.cli.main import main
from pirls.weights.headers import stored_tensors

PROGRAM = """// pir version=4 trainable=true
{
    (%0) = "builtin.parameter" () {parameter_name:"w",persistable:[true]} : () -> tensor<2x3xf32>
    (%1) = "builtin.parameter" () {parameter_name:"b",persistable:[true]} : () -> tensor<3xf32>
    (%2) = "builtin.constant" () {persistable:[true],value:"folded"} : () -> tensor<1xf32>
}"""


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def header(*dims, dtype=5):
    descriptor = b"\x08" + varint(dtype) + b"".join(b"\x10" + varint(dim) for dim in dims)
    return struct.pack("<IQIi", 0, 0, 0, len(descriptor)) + descriptor


B, W = header(3) + bytes(12), header(2, 3) + bytes(24)


@pytest.fixture
def check(tmp_path):
    (tmp_path / "net.json").write_text(pirls.dumps(pirls.loads(PROGRAM)))

    def run(weights):
        (tmp_path / "net.pdiparams").write_bytes(weights)
        return [finding for finding in pirls.check(tmp_path) if finding.severity != "hint"]

    return run


def test_weights_that_fit(check):
    assert check(B + W) == []


@pytest.mark.parametrize(
    ("weights", "rule", "words"),
    [
        (
            W + B,
            "weights-mismatch",
            "tensor<2x3xf32> for `b` (tensor 1 of 2), but the model needs tensor<3xf32>",
        ),
        (B + header(2, 3, dtype=4) + bytes(12), "weights-mismatch", "tensor<2x3xf16> for `w`"),
        (W, "weights-mismatch", "the file has 1 tensor in all"),
        (B, "weights-mismatch", "the first missing is `w`; replace it with the .pdiparams that was exported"),
        (B + W + W, "weights-mismatch", "too long: it has 1 more tensor"),
        (B + W + b"\r\n", "weights-mismatch", "too long: it has 2 more bytes"),
        (B + W[:-4], "damaged-weights", "ends at byte 82, after 20 of the 24 bytes of `w`"),
        (B + W[:10], "damaged-weights", "ends at byte 46, in the header of `w`"),
        (b"", "damaged-weights", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "damaged-weights", "Git LFS pointer"),
        (b"<html>", "damaged-weights", "HTML page"),
        (b"Not Found", "damaged-weights", "holds no Paddle weights"),
        (B + header(1 << 40, 1 << 40), "damaged-weights", "more than a terabyte"),
        (B + header((1 << 64) - 1), "damaged-weights", "negative dim"),
        (B + header(1, dtype=99), "damaged-weights", "unknown dtype 99"),
        (B + struct.pack("<IQ", 0, 1 << 60), "damaged-weights", "LoD levels"),
        (B + struct.pack("<IQQ", 0, 1, 1 << 63), "damaged-weights", "bytes of LoD"),
        (B + struct.pack("<IQIi", 0, 0, 0, -1), "damaged-weights", "bytes of descriptor"),
        (B + bytes(100), "damaged-weights", "at byte 36, what should be `w`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_first_fault_is_named(check, weights, rule, words):
    [finding] = check(weights)
    assert (finding.rule, finding.severity) == (rule, "error")
    assert finding.message.startswith("net.pdiparams ")
    assert words in finding.message


def test_every_cut_is_called_truncated(check):
    for length in range(1, len(B + W)):
        [finding] = check((B + W)[:length])
        assert "truncated" in finding.message


def test_a_changed_header_byte_gives_one_finding(check):
    generator = random.Random(0)
    for offset in range(len(header(3))):
        weights = bytearray(B + W)
        weights[offset] ^= generator.randrange(1, 256)
        assert len(check(weights)) == 1


def test_the_command_and_a_loaded_program_are_checked_too(check, tmp_path, capsys):
    [finding] = check(B)
    assert finding in pirls.check(pirls.load(tmp_path))
    assert main(["check", str(tmp_path / "net.json")]) == 1
    assert str(finding) in capsys.readouterr().out


def test_data_is_never_read():
    class Counting(io.BytesIO):
        total = 0

        def read(self, count):
            self.total += count
            return super().read(count)

    stream = Counting(header(1000, 100) + bytes(400_000) + B)
    assert [tensor.dims for tensor in stored_tensors(stream)] == [(1000, 100), (3,)]
    assert stream.total == len(header(1000, 100) + header(3))
