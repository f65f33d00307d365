"""Named taste profiles."""

from pydantic import TypeAdapter, ValidationError

from bridge.culling.scoring import profile as shipped
from bridge.culling.scoring.profile import Profile
from bridge.errors import CullbridgeError
from bridge.store.store import Store

PROFILE = TypeAdapter(Profile)
DEFAULT = "default"  # the built-in one, until the photographer has a profile learned under this name
BUILT_IN = "built-in"


def load_profile(store: Store, name: str) -> Profile:
    stored = store.profiles.get(name.casefold())
    if stored is None:
        if name.casefold() in (DEFAULT, BUILT_IN):
            return shipped.default()
        raise CullbridgeError(f"there is no profile {name!r}; choose from {', '.join(profile_names(store))}")
    try:
        return PROFILE.validate_python(stored)
    except ValidationError as error:
        raise CullbridgeError(f"the profile {name!r} cannot be used: {error.errors()[0]['msg']}") from error


def check_name(name: str) -> None:
    if name.casefold() == BUILT_IN or not name.strip() or not name.isprintable():
        raise CullbridgeError(f"a profile cannot be named {name!r}")


def save_profile(store: Store, name: str, profile: Profile) -> None:
    check_name(name)
    store.profiles.put(name.casefold(), PROFILE.dump_python(profile, mode="json"))


def profile_names(store: Store) -> list[str]:
    return list(dict.fromkeys([DEFAULT, BUILT_IN, *store.profiles.all()]))
