"""The version of this release, and which lower bounds of earlier ones may be believed."""

__version__ = "0.4.0"

# The search of release 0.2.0 could discard the best partition, so its lower bounds, and the optima
# that rest on them, may be false. Its values were checked, and stand.
_UNSOUND_RELEASE = "0.2.0"
# The arguments that ran that search, and the methods and the call that may have used them.
_RAN_THE_SEARCH = {"search", "packing", "auto", "lower_bound"}


def is_trusted(argument: str, version: str | None) -> bool:
    """Whether a lower bound that this release stored may be used as proved.

    ``argument`` is as a result gives it, such as ``"packing, edges"``. Where none was stored, give
    the method's name. A version of None stands for a file that does not say.
    """
    named = {name.strip() for name in argument.split(",")}
    return version not in (None, _UNSOUND_RELEASE) or not named & _RAN_THE_SEARCH
