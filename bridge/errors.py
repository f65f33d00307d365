"""Failures that users are told about in one line, without a traceback."""


class CullbridgeError(Exception):
    """The job cannot go on. The message names the cause and, where there is one, the remedy."""


class PhotoError(CullbridgeError):
    """One file failed, and the job goes on without it. The message is the cause; the caller adds the path."""
