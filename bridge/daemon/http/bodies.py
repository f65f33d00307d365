"""Waitress stores a whole request before the application sees its token. A stranger's must not fill the disk."""

from collections.abc import Callable

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from werkzeug.datastructures import Authorization


class _Discarded(OverflowableBuffer):
    """The body is still read, or its sender would see a broken connection and not the reason for the refusal."""

    def append(self, data: bytes) -> None:
        pass


def guarded_channel(is_known: Callable[[str], bool]) -> type[HTTPChannel]:
    """Its requests keep their body only if they bear a known token."""

    class Parser(HTTPRequestParser):
        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            bearer = Authorization.from_header(self.headers.get("AUTHORIZATION"))
            if self.body_rcv is not None and not (bearer and is_known(bearer.token or "")):
                self.body_rcv.buf = _Discarded(0)

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel
