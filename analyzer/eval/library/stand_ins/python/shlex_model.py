"""`shlex.split`, for text with no escapes."""

import re
from typing import Any

from _host import is_known, unknown

_PART = r"""'([^']*)'|"([^"]*)"|([^\s'"]+)"""


def split(s: Any, comments: bool = False, posix: bool = True) -> Any:
    if not is_known(s) or comments or not posix or "\\" in s:
        return unknown("how `shlex` splits this text is not known")
    words = re.findall(r"""(?:'[^']*'|"[^"]*"|[^\s'"])+""", s)
    return ["".join("".join(part) for part in re.findall(_PART, word)) for word in words]
