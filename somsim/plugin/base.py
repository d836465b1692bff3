"""What every plugin is: a validated description, found by its kind."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import ValidationInfo, model_validator

from somsim.errors import PluginError, located
from somsim.options import BadOption, Options


class Plugin(Options):
    """A model, topology, distribution, metric or observer, with its options as fields.

    A field whose type is a role, such as `topology: Topology`, accepts any registered kind of
    that role: as a name, or as a table with `kind` and its options. In Python a class may stand
    for its name, registered or not.
    """

    role: ClassVar[str]
    kind: ClassVar[str]
    usual_kind: ClassVar[str | None] = None
    """Of a role: what a table that names no kind stands for."""

    @model_validator(mode="wrap")
    @classmethod
    def _by_kind(cls, given: Any, validate: Any, info: ValidationInfo) -> Any:
        if isinstance(given, cls):
            return given
        if hasattr(cls, "kind"):
            return validate(given)
        from somsim.plugin.registry import installed

        if not isinstance(given, str | type | Mapping):
            raise ValueError(f"must be a {cls.role}'s kind, or a table with one, not {given!r:.60}")
        options = dict(given) if isinstance(given, Mapping) else {"kind": given}
        registry = (info.context or {}).get("registry") or installed()
        if "kind" not in options and cls.usual_kind is None:
            raise BadOption(
                "kind", f"is required. Choose from {', '.join(registry.kinds(cls.role))}."
            )
        chosen = options.pop("kind", cls.usual_kind)
        if not (isinstance(chosen, type) and issubclass(chosen, cls)):
            chosen = registry.find(cls.role, str(chosen))
        try:
            return chosen.model_validate(options, context=info.context)
        except (ValueError, PluginError):
            raise
        except Exception as error:
            raise PluginError(
                f"the {cls.role} {chosen.kind!r} failed on its options: {located(error)}"
            ) from error

    def described(self, only_given: bool = False) -> dict[str, Any]:
        """Return the kind and options as plain data, as a scenario would hold them."""
        return {"kind": self.kind} | super().described(only_given)
