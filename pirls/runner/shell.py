"""How a POSIX shell and Windows's cmd.exe differ, for commands that pirls suggests or runs."""

import locale
import re
import shlex
import subprocess
import sys

_NO_COMMAND = "pirls-no-such-command"


def quoted(word: str) -> str:
    """The word, spelled so that the shell passes it on as one argument."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(r"[\w\\/.:~+-]+", word):
        return word
    # cmd.exe knows only double quotes, and a backslash before the last would escape it.
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'


def decoded(output: bytes) -> str:
    """What another program printed. On Windows most programs use the system's code page, such as 936."""
    try:
        text = output.decode()
    except UnicodeDecodeError:
        text = output.decode(locale.getpreferredencoding(False), "replace")
    return text.replace("\r\n", "\n")


def could_not_start(status: int | None, output: str) -> bool:
    """Whether a command ended so because the shell did not find its program."""
    if sys.platform != "win32":
        return status in (126, 127)
    # cmd.exe may exit with 1, like any program. Its words depend on the language, so it is asked for them.
    for name in (_NO_COMMAND, f"{_NO_COMMAND}\\{_NO_COMMAND}"):
        asked = subprocess.run(name, shell=True, stdin=subprocess.DEVNULL, capture_output=True)
        words = decoded(asked.stderr).strip()
        if words and re.search("^" + ".+".join(map(re.escape, words.split(name))), output, re.MULTILINE):
            return True
    return status == 9009
