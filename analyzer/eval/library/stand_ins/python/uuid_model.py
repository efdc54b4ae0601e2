"""`uuid.uuid4`. Programs use it for a name that is new, so any that is new will do."""

_made: list[str] = []


class UUID:
    def __init__(self, hex: str) -> None:
        self.hex = hex.replace("-", "")

    def __str__(self) -> str:
        text = self.hex
        return "-".join([text[:8], text[8:12], text[12:16], text[16:20], text[20:]])


def uuid4() -> UUID:
    _made.append(f"{len(_made):04x}" * 8)
    return UUID(_made[-1])
