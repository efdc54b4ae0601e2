"""python-dotenv. Its files hold secrets, so they are not read."""

import os
from typing import Any

from _host import unknown


def load_dotenv(*args: Any, **options: Any) -> Any:
    variables = unknown("`load_dotenv` may set any environment variable")
    os.environ.update(variables)
    return variables
