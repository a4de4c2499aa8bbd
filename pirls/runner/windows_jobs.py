"""Windows has no process groups that can be killed. A job object holds a process and all that it starts."""

import ctypes
import subprocess
import sys
from typing import Any

assert sys.platform == "win32"

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = ctypes.c_void_p
_SUSPENDED = 0x4
_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE, _NO_CRASH_DIALOG = 0x2000, 0x400


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", ctypes.c_uint32),
        ("affinity", ctypes.c_size_t),
        ("classes", ctypes.c_uint32 * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class JobProcess(subprocess.Popen[bytes]):
    """`kill` ends the whole job, and so does the end of pirls. Ctrl-C does not reach it."""

    def __init__(self, command: str | list[str], **options: Any) -> None:
        self._job = ctypes.c_void_p(_kernel32.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG)
        _kernel32.SetInformationJobObject(
            self._job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        # It starts suspended, so that it can start nothing before it is in the job.
        super().__init__(command, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP | _SUSPENDED, **options)
        handle = ctypes.c_void_p(self._handle)  # type: ignore[attr-defined]
        _kernel32.AssignProcessToJobObject(self._job, handle)
        ctypes.WinDLL("ntdll").NtResumeProcess(handle)

    def kill(self) -> None:
        _kernel32.TerminateJobObject(self._job, 1)
        _kernel32.CloseHandle(self._job)
        self._job = ctypes.c_void_p()
        super().kill()  # in case the system refused the job
