"""MONAI's bundles name a class by its bare name. To find it MONAI runs all its 400 modules."""

from typing import Any

from _host import is_known, module_folder, modules_defining, unknown


class ComponentLocator:
    MOD_START = "monai"

    def __init__(self, excludes: Any = None) -> None:
        self.excludes = [excludes] if isinstance(excludes, str) else excludes or []

    def get_component_module_name(self, name: str) -> Any:
        if is_known(name) and "." in name:
            return None
        found = modules_defining(module_folder(self.MOD_START), name)
        found = [module for module in found if not any(part in module for part in self.excludes)]
        if not is_known(found) or len(found) > 1:
            return unknown("which of MONAI's modules gives this component is not known")
        return found[0] if found else None
