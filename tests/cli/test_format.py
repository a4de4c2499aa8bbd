MESSY = '\ufeff{\r\n()="x.y"( ){ } : ()->\r\n}\r\n'
TIDY = '\ufeff{\r\n    () = "x.y" () {} : () ->\r\n}\r\n'


def test_check_lists_what_format_then_rewrites(pirls):
    path = pirls.folder / "messy.pir"
    path.write_bytes(MESSY.encode())
    assert pirls("format", "--check", "messy.pir")[:2] == (1, "would format messy.pir\n")
    assert path.read_bytes() == MESSY.encode()
    assert pirls("format", "messy.pir", "model.json") == (
        0,
        "",
        "1 file formatted, 1 file skipped as JSON.\n",
    )
    assert path.read_bytes() == TIDY.encode()


def test_standard_input_is_filtered(pirls):
    assert pirls("format", "-", input=MESSY.encode()) == (0, TIDY, "")
    assert pirls("format", "-", input=b"{\n(%0) = (\n}")[:2] == (1, "{\n(%0) = (\n}")


def test_a_broken_file_is_left_and_explained(pirls):
    before = (pirls.folder / "broken.pir").read_bytes()
    status, _, err = pirls("format", ".")
    assert status == 1
    assert "broken.pir:2:" in err
    assert (pirls.folder / "broken.pir").read_bytes() == before
