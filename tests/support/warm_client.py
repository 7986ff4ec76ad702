"""Has a server of `warm.py` run this command, with this process's folder, variables and streams."""

import json
import os
import socket
import sys
from pathlib import Path
from zlib import crc32


def address(program, packages):
    return f"{program}-{crc32(packages.encode())}"


def main(program, *arguments):
    server = address(program, os.environ.get("PYTHONPATH", ""))
    is_module_or_script = arguments[0] == "-m" or not arguments[0].startswith("-")
    if not (is_module_or_script and Path(server).exists()):
        os.execv(sys.executable, [sys.executable, *arguments])

    command = {"arguments": arguments, "folder": str(Path.cwd()), "environment": dict(os.environ)}
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(server)
        socket.send_fds(connection, [b" "], [0, 1, 2])
        connection.sendall(json.dumps(command).encode() + b"\n")
        code = int(connection.makefile().readline())
    if code < 0:
        os.kill(os.getpid(), -code)
    sys.exit(code)


if __name__ == "__main__":
    main(*sys.argv[1:])
