import sysconfig

from dev import ROOT
from pirls.dialects.releases import release_named


def test_a_live_program_is_read_as_the_running_releases(paddle, release):
    printed = paddle(release).run("check_live_program.py", ROOT, sysconfig.get_path("purelib"))
    assert printed.splitlines() == ["(-1, 3) 0.25 []", str(release_named(release[:3]).version)]
