import pytest

from tests.lint.written import found, given, op

X, Y = "%x:2xf32", "%y:2xf32"


def data(value, name):
    return op("data", value, "", f'dtype:float32,name:"{name}",place:Place(cpu),shape:[2]')


def fetch(source, name, result="%out", col=0):
    return op("fetch", f"{result}:2xf32", source, f'col:{col},name:"{name}"')


@pytest.mark.parametrize(
    ("lines", "findings"),
    [
        ([op("relu", Y, X)], ["2 hint dead-op"]),
        ([op("relu", Y, X), op("relu", "%z:2xf32", Y)], ["3 hint dead-op"]),
        ([op("relu_", Y, X)], []),
        ([op("custom_op.log", Y, X)], []),
        ([data(Y, "y")], ["2 hint unused-input"]),
        ([given(Y)], ["2 hint unused-parameter"]),
    ],
)
def test_what_is_unused_is_told_only_if_the_program_has_an_output(lines, findings):
    assert found(data(X, "x"), *lines, fetch(X, "out")) == findings
    assert found(data(X, "x"), *lines) == []


@pytest.mark.parametrize(
    ("lines", "findings"),
    [
        ([data(X, "a"), data(Y, "a")], ["2 warning duplicate-name"]),
        ([given(X, "a"), given(Y, "a")], ["2 warning duplicate-name"]),
        ([data(X, "x"), fetch(X, "a"), fetch(X, "a", "%again", 1)], ["3 warning duplicate-name"]),
        (
            [data(X, "x"), data(Y, "y"), fetch(X, "a"), fetch(Y, "a", "%again", 1)],
            ["4 error duplicate-name"],
        ),
        ([given(X, "a"), given("%y:2xf64", "a")], ["2 error duplicate-name"]),
        ([given(X, "a"), given("%y:3xf32", "a")], ["2 error duplicate-name"]),
        ([given(X, "a"), given("%y:-1xf32", "a")], ["2 warning duplicate-name"]),
        ([data(X, "a"), fetch(X, "a")], ["2 error output-named-as-input"]),
        ([given(X, "a"), fetch(X, "a")], []),
        ([], []),
    ],
)
def test_duplicate_names(lines, findings):
    assert found(*lines) == findings
