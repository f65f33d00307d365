"""The tokens that allow only uploads, or only the slideshow."""

import hmac

UPLOAD, SLIDESHOW = "upload", "slideshow"


def scoped_token(owner_token: str, scope: str) -> str:
    """Derived, so a robot's token outlasts restarts, says nothing of the owner's, and ends when that is replaced."""
    return hmac.new(owner_token.encode(), scope.encode(), "sha256").hexdigest()[:32]
