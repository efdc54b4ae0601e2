import gin


class Part:
    def __init__(self, size=1):
        self.size = size


@gin.configurable
def build(part=None):
    return part
