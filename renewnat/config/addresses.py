"""Web addresses. Any part of a user's own may be secret, so only its host and file name are shown.

Only the job that downloads the file gets the whole address.
"""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from renewnat.config.shipped import WORKFLOW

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
PARTS = re.compile(
    # Any name and password. After a host with a dot, a colon and digits are a port.
    rf"(?P<scheme>{SCHEME})(?:(?![\w-]+\.[\w.-]+:\d+[/?#]|\[)[^/?#]*:.*@(?=[\w.:-]+/)|[^/?#]*@)?"
    r"(?P<host>[\w.-]+|\[[\w:.]+\])(?::\d+)?(?=[/?#]|$)(?P<path>[^?#]*)"
)
FILE_NAME = re.compile(r"[^;=&]+\.\w{1,8}")
SHOWN = re.compile(rf"{SCHEME}([\w.-]+|\[[\w:.]+\])/\*\*\*[0-9a-f]{{8}}/[^/?#]+")


@cache
def _shipped() -> frozenset[str]:
    files = [*WORKFLOW.glob("defaults/*.yaml"), *WORKFLOW.glob("configs/*.yaml")]
    return frozenset(found for file in files for found in IN_TEXT.findall(file.read_text("utf-8")))


def is_shipped(address: str) -> bool:
    return address in _shipped()


def shown(address: str) -> str:
    """What may be shown and stored. A hash in place of the rest tells files apart."""
    parts = PARTS.match(address)
    if is_shipped(address) or SHOWN.fullmatch(address):
        return address
    if not parts:
        return f"{address.partition('://')[0]}://{HIDDEN}"
    name = PurePosixPath(parts["path"]).name
    if not FILE_NAME.fullmatch(name):  # a share link may end in its token
        name = "file"
    place, file = f"{parts['scheme']}{parts['host']}", identity(address)
    if file in (place, f"{place}/", f"{place}/{name}"):
        return file
    return f"{place}/{HIDDEN}{hashlib.sha256(file.encode()).hexdigest()[:8]}/{name}"


def identity(address: str) -> str:
    """Without what usually only grants access, so that a new token names the same file.

    It is only ever hashed. If a secret stays in it, a new one makes a new corpus, and none leaks.
    """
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
        return shown(text)
    return IN_TEXT.sub(lambda found: shown(found[0]), text)


def hidden_in(words: Iterable[str], addresses: dict[str, str]) -> list[str]:
    """A command's words, without the config's `addresses` or any other."""
    hidden = []
    for word in words:
        for public, whole in sorted(addresses.items(), key=lambda each: -len(each[1])):
            word = word.replace(whole, public)
        hidden.append(public_text(word))
    return hidden


def without_secrets(content: Any, hide: Callable[[str], str] = public_text) -> Any:
    """A config's `credits` are written to be shown, and keep their links."""
    if not isinstance(content, dict):
        return map_texts(content, hide)
    return {
        key: map_texts(value, _without_passwords if key == "credits" else hide)
        for key, value in content.items()
    }


def _without_passwords(text: str) -> str:
    return IN_TEXT.sub(lambda found: identity(found[0]), text)
