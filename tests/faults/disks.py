"""Storage that can be made full or unreachable: a real file system, and a relay before S3."""

import os
import select
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress

_FULL_BODY = b"<Error><Code>InsufficientStorage</Code><Message>No space</Message></Error>"
_FULL = b"HTTP/1.1 507 Insufficient Storage\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"


class Disk:
    """A tmpfs for the whole data folder, so the database and the broker fill up with the files.

    The process must have a mount namespace of its own.
    """

    SIZE = "8g"

    def __init__(self, folder):
        self.folder = folder

    def __enter__(self):
        self.folder.mkdir(parents=True)
        _mount(self.folder, f"size={self.SIZE}")
        (self.folder / "files").mkdir()
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.folder], check=True)

    @contextmanager
    def full(self):
        """Space that anything frees meanwhile is taken again."""
        _mount(self.folder, f"remount,size={shutil.disk_usage(self.folder).used + 2**23}")
        ballast, over = self.folder / "ballast", threading.Event()

        def fill():
            with suppress(OSError), ballast.open("ab", buffering=0) as file:
                while True:
                    file.write(bytes(4096))

        def keep_full():
            while not over.wait(0.02):
                fill()

        fill()
        filler = threading.Thread(target=keep_full)
        filler.start()
        try:
            yield
        finally:
            over.set()
            filler.join()
            ballast.unlink()
            _mount(self.folder, f"remount,size={self.SIZE}")

    @contextmanager
    def unreachable(self):
        """As when a network share drops, and leaves an empty mount point."""
        _mount(self.folder / "files", "ro,size=4k")
        try:
            yield
        finally:
            subprocess.run(["umount", "--lazy", self.folder / "files"], check=True)


def _mount(folder, options):
    source = [] if "remount" in options else ["-t", "tmpfs", "tmpfs"]
    subprocess.run(["mount", "-o", options, *source, os.fspath(folder)], check=True)


class Relay(socketserver.ThreadingTCPServer):
    """Passes bytes to the S3 server on `port`, until told to refuse writes or drop everything."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Passing)
        self.behind, self.state = ("127.0.0.1", port), ""
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def full(self):
        return self._being("full")

    def unreachable(self):
        return self._being("unreachable")

    @contextmanager
    def _being(self, state):
        self.state = state
        try:
            yield
        finally:
            self.state = ""


class _Passing(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.behind) as behind:
            other = {self.request: behind, behind: self.request}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for end in select.select(list(other), [], [])[0]:
                    data = end.recv(2**16)
                    if not data or self.server.state == "unreachable":
                        return
                    if self.server.state == "full" and data.startswith(b"PUT /"):
                        end.sendall(_FULL % (len(_FULL_BODY), _FULL_BODY))
                        while end.recv(2**16):  # closing at once could overtake the answer
                            pass
                        return
                    other[end].sendall(data)
