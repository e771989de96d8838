"""Every method, found by its file."""

import pkgutil
from importlib import import_module

from bioklust.methods.base import Method


def _declared() -> list[type[Method]]:
    modules = [import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    classes = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    return [each for each in classes if issubclass(each, Method) and "name" in vars(each)]


METHODS = {method.name: method for method in sorted(_declared(), key=lambda method: (method.order, method.name))}
