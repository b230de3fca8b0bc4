"""Loaded by every Python process of a test: notes each address used, and refuses all but 127.0.0.1."""

import os
import sys


def watch_sockets(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    with open(os.environ["ADDRESS_LOG"], "a") as log:
        log.write(f"{os.getpid()} {event} {host}\n")
    if host != "127.0.0.1":
        raise PermissionError(f"{event} to {host!r} in a test")


sys.addaudithook(watch_sockets)
