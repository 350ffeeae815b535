"""The registry of methods, which rank movies and predict ratings."""

from seatmate.methods.also_liked import AlsoLiked
from seatmate.methods.attributes import Attributes
from seatmate.methods.base import Method
from seatmate.methods.blend import Blend
from seatmate.methods.factors import Factors
from seatmate.methods.item_cf import ItemCF
from seatmate.methods.popular import Popular
from seatmate.methods.user_cf import UserCF
from seatmate.util.errors import InputError

METHODS: dict[str, type[Method]] = {
    method.name: method
    for method in (Blend, UserCF, ItemCF, AlsoLiked, Factors, Attributes, Popular)
}
_BUILT_IN_NAMES = frozenset(METHODS)


def register_method(method: type[Method]) -> type[Method]:
    """Add `method` to `METHODS` under `method.name` and return it, so it can decorate a class.

    Registering a name again replaces the earlier class, as when a notebook cell is rerun.

    Raises:
        InputError: If `method` is not a named `Method` subclass, or has a built-in method's name.
    """
    name = getattr(method, "name", None)
    if not (isinstance(method, type) and issubclass(method, Method) and isinstance(name, str)):
        raise InputError(
            f"method must be a subclass of seatmate.Method with a str name, got {method!r}."
        )
    if name in _BUILT_IN_NAMES:
        raise InputError(
            f"method.name must differ from those of Seatmate's own methods, got {name!r}."
        )
    METHODS[name] = method
    return method


def get_method_type(name: str) -> type[Method]:
    """Return the class registered as `name`, or raise `InputError` with the valid names."""
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. There are: {', '.join(METHODS)}.")
    return METHODS[name]
