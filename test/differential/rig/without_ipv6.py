"""Runs a bash script as on an x64 kernel that has no IPv6: no such sockets, and no /proc/net/if_inet6."""

import ctypes
import errno
import os
import socket
import struct
import sys
from pathlib import Path

LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
ALLOW, FAIL_WITH = 0x7FFF0000, 0x00050000
SOCKET_CALL, CALL_OFFSET, FIRST_ARGUMENT_OFFSET = 41, 0, 16
SET_NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER_MODE = 38, 22, 2

steps = [
    (LOAD, 0, 0, CALL_OFFSET),
    (JUMP_IF_EQUAL, 0, 3, SOCKET_CALL),
    (LOAD, 0, 0, FIRST_ARGUMENT_OFFSET),
    (JUMP_IF_EQUAL, 0, 1, socket.AF_INET6),
    (RETURN, 0, 0, FAIL_WITH | errno.EAFNOSUPPORT),
    (RETURN, 0, 0, ALLOW),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
assert prctl(SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0) == 0
assert prctl(SET_SECCOMP, FILTER_MODE, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0

_, bash, script, *arguments = sys.argv
os.execvp(bash, [bash, "-c", Path(script).read_text().replace("/proc/net/if_inet6", "/absent"), script, *arguments])
