"""The module `string`."""

import re
from typing import Any

ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
ascii_uppercase = ascii_lowercase.upper()
ascii_letters = ascii_lowercase + ascii_uppercase
digits = "0123456789"


class Template:
    def __init__(self, template: str) -> None:
        self.template = template

    def _fill(self, values: dict[str, Any], keeps_others: bool) -> str:
        def replacement(match: Any) -> Any:
            if match[1]:
                return "$"
            name = match[2] or match[3]
            return match[0] if keeps_others and name not in values else str(values[name])

        return re.sub(r"\$(?:(\$)|([_a-zA-Z]\w*)|\{([_a-zA-Z]\w*)\})", replacement, self.template)

    def substitute(self, mapping: Any = (), /, **values: Any) -> str:
        return self._fill(dict(mapping, **values), keeps_others=False)

    def safe_substitute(self, mapping: Any = (), /, **values: Any) -> str:
        return self._fill(dict(mapping, **values), keeps_others=True)
