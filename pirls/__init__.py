"""Read, check and write PaddlePaddle's IR (PIR). Only the names in `__all__` are public."""

TYPE_CHECKING = False  # importing `typing` would put off the moment from which the command can catch Ctrl-C

__all__ = ["Error", "Finding", "Program", "check", "dumps", "load", "loads"]

if TYPE_CHECKING:
    from pirls.api.functions import check, dumps, load, loads
    from pirls.api.views import Program
    from pirls.base.findings import Error, Finding
else:
    # Every import of a submodule runs this file, so the API is loaded on first use.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'pirls' has no attribute {name!r}")
        from pirls.api import functions as api

        return getattr(api, name)

    def __dir__():
        return __all__
