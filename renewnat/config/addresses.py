"""Web addresses without their secrets. Only the job that downloads a file ever gets those."""

import hashlib
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

SCHEME = r"[A-Za-z][A-Za-z0-9+.-]*://"
# A name and a password, as the standard has them: before the last @ that is before the path.
CREDENTIALS = re.compile(rf"^({SCHEME})[^/?#]*@(?=[^/?#@]*[.:][^/?#@]*[/?#]|[^@]*$)")
# People paste passwords with / or # in them. A colon that starts no port gives that away.
UNESCAPED = re.compile(rf"^({SCHEME})[^/?#\[]*:(?!\d*(?:[/?#]|$)).*@")
IN_TEXT = re.compile(rf"{SCHEME}[^\s'\"<>]*[^\s'\"<>).,:;]")
# Parameters that grant access, or that change with a signature. They do not say which file it is.
ACCESS = re.compile(
    r"token|secret|pass|pwd|key|sig|auth|credential|session|jwt|expires|policy|^x-(amz|goog)-"
    r"|^(code|se|sp|spr|sr|st|sv)$",
    re.IGNORECASE,
)
RANDOM = re.compile(r"(?=.*\d)[\w%+=~-]{16,}")  # may be a secret, or the file's name
HIDDEN = "***"


def public(address: str) -> str:
    """What may be shown and stored. It tells files apart as the whole address does."""
    credentials = CREDENTIALS if CREDENTIALS.match(address) else UNESCAPED
    place, _, query = credentials.sub(r"\1", address).partition("?")
    query, mark, fragment = query.partition("#")
    kept = []
    for parameter in query.split("&"):
        name, equals, value = parameter.partition("=")
        if not equals:
            name, value = "", name
        if ACCESS.search(unquote(name)):
            continue
        if RANDOM.fullmatch(value):
            value = HIDDEN + hashlib.sha256(value.encode()).hexdigest()[:8]
        kept.append(f"{name}{equals}{value}")
    query = "&".join(kept)
    return f"{place}{'?' if query else ''}{query}{mark}{fragment}"


def map_texts(content: Any, change: Callable[[str], str]) -> Any:
    """Of each text in nested lists and mappings."""
    if isinstance(content, str):
        return change(content)
    if isinstance(content, dict):
        return {key: map_texts(value, change) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [map_texts(value, change) for value in content]
    return content


def public_text(text: str) -> str:
    """A text that is an address, or that mentions some."""
    if re.match(SCHEME, text) and "\n" not in text:
        return public(text)
    return IN_TEXT.sub(lambda found: public(found[0]), text)


def without_secrets(content: Any) -> Any:
    return map_texts(content, public_text)
