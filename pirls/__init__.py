"""Read, check, edit and write PaddlePaddle's IR (PIR). Only the names in `__all__` are public."""

TYPE_CHECKING = False  # importing `typing` would put off the moment from which the command can catch Ctrl-C

__all__ = [
    "Error",
    "Finding",
    "Program",
    "check",
    "diff",
    "dumps",
    "edit",
    "info",
    "load",
    "loads",
    "passes",
    "programs",
    "save",
]

if TYPE_CHECKING:
    from pirls.api.functions import check, dumps, edit, load, loads, save
    from pirls.api.reports import diff, info, passes, programs
    from pirls.api.views import Program
    from pirls.base.findings import Error, Finding
else:
    # Every import of a submodule runs this file, so the API is loaded on first use.
    def __getattr__(name):
        from importlib import import_module

        for part in ("functions", "reports") if name in __all__ else ():
            if found := getattr(import_module(f"pirls.api.{part}"), name, None):
                return found
        raise AttributeError(f"module 'pirls' has no attribute {name!r}")

    def __dir__():
        return __all__
