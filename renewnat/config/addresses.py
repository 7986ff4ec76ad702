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
    r"token|secret|pass(w|phrase|code|$)|pwd|(api|access|private|auth|sas)[-_]?key|signature"
    r"|auth(?!or(?!i[sz]))|credential|session[-_]?id|jwt|^x-(amz|goog)-|^key-pair-id$"
    r"|^(expires|policy|se|sig|sp|spr|sr|st|sv)$",
    re.IGNORECASE,
)
# These may be a secret, or name the file. A hash hides them, and still tells files apart.
DOUBTFUL_NAME = re.compile(r"key$|^(code|session)$", re.IGNORECASE)
DOUBTFUL_VALUE = re.compile(r"(?=.*\d)[\w%+=~-]{16,}|[A-Za-z]{20,}")
HIDDEN = "***"


def public(address: str) -> str:
    """What may be shown and stored. It tells files apart as the whole address does."""
    credentials = CREDENTIALS if CREDENTIALS.match(address) else UNESCAPED
    rest, _, fragment = credentials.sub(r"\1", address).partition("#")
    place, _, query = rest.partition("?")
    for mark, parameters in (("?", query), ("#", fragment)):
        if kept := _public_parameters(parameters):
            place += mark + kept
    return place


def _public_parameters(parameters: str) -> str:
    kept = []
    for parameter in parameters.split("&"):
        name, equals, value = parameter.partition("=")
        if not equals:
            name, value = "", name
        if ACCESS.search(unquote(name)):
            continue
        is_doubtful = DOUBTFUL_NAME.search(unquote(name)) or DOUBTFUL_VALUE.fullmatch(value)
        if is_doubtful and not value.startswith(HIDDEN):
            value = HIDDEN + hashlib.sha256(value.encode()).hexdigest()[:8]
        kept.append(f"{name}{equals}{value}")
    return "&".join(kept)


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
