"""Drives a runtime in another process. Only the modules of `in_runtime` import one."""
