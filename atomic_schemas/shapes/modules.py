"""Finding the models that a module offers."""

from types import ModuleType

from pydantic import BaseModel


def models_in(module: ModuleType) -> dict[str, type[BaseModel]]:
    """Return the Pydantic models that ``module`` defines or lists in ``__all__``, by their names there, sorted.

    A model that is merely imported is left out, and so is one with a private name, unless ``__all__`` lists it.
    """
    defined = {
        name: value
        for name, value in vars(module).items()
        if name.isidentifier() and not name.startswith("_") and _is_model(value) and value.__module__ == module.__name__
    }
    # getattr, since a package may load what it lists only on first use.
    listed = {name: getattr(module, name, None) for name in getattr(module, "__all__", ())}
    found = defined | listed
    return {name: model for name in sorted(found) if isinstance(model := found[name], type) and _is_model(model)}


def _is_model(value: object) -> bool:
    return isinstance(value, type(BaseModel)) and value is not BaseModel
