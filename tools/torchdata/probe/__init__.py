"""The questions put to one release. They run inside its environment, so on Python 3.7 and later."""
