"""As much of a WebSocket client (RFC 6455) as a browser on this machine needs, since Python comes with none."""

import base64
import os
import socket
import struct

IS_FINAL = IS_MASKED = 0x80
TEXT, CLOSE = 1, 8


class WebSocket:
    def __init__(self, port, path, timeout):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")
        key = base64.b64encode(os.urandom(16)).decode()
        self.socket.sendall(
            f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}\r\n\r\n".encode()
        )
        status = self.reader.readline()
        assert b" 101 " in status, status
        while self.reader.readline().strip():
            pass

    def close(self):
        self.reader.close()
        self.socket.close()

    def send(self, text):
        payload = text.encode()
        size = len(payload)
        if size < 126:
            head = struct.pack("!BB", IS_FINAL | TEXT, IS_MASKED | size)
        else:
            head = struct.pack("!BBH", IS_FINAL | TEXT, IS_MASKED | 126, size)
        mask = os.urandom(4)
        self.socket.sendall(head + mask + bytes(byte ^ mask[index % 4] for index, byte in enumerate(payload)))

    def receive(self):
        message = b""
        while True:
            flags, size = self.reader.read(2)
            assert flags & 0xF != CLOSE, "the browser hung up"
            if size >= 126:
                size = int.from_bytes(self.reader.read(2 if size == 126 else 8), "big")
            message += self.reader.read(size)
            if flags & IS_FINAL:
                return message.decode()
