"""Deciding the part that each column plays."""

from somsim.errors import SomsimError
from somsim.signals.reading.cells import Cells
from somsim.signals.reading.names import Finder, Wanted, default_names, listing, picked_from
from somsim.signals.reading.options import TableOptions
from somsim.signals.reading.survey import Survey


class Plan:
    """Which columns are trained on, which play another part, and which are carried along."""

    def __init__(self, cells: Cells, options: TableOptions, wanted: Wanted | None = None) -> None:
        self._cells, self._options = cells, options
        self.notes: list[str] = []
        self.texts: list[str] = []
        """The columns that are left out only because their first rows hold words."""
        self._finder = finder = Finder(cells.names)
        given = {r: finder.need(name, r, cells.origin) for r, name in options.roles().items()}
        ignored = {finder.need(name, "ignore", cells.origin) for name in options.ignore or ()}
        chosen = self._chosen(given, ignored) if options.columns is not None else None
        if chosen is None and wanted is not None:
            spoken_for = {*given.values(), *ignored}
            chosen = self._by_name(wanted) if wanted.named else self._as_before(wanted, spoken_for)
        self.survey = survey = Survey(cells, options)
        taken = {*given.values(), *(chosen or ()), *ignored}
        offered = {**cells.roles, **(self._known_roles(wanted) if wanted else {})}
        self.roles = {r: n for r, n in offered.items() if n in survey.samples and n not in taken}
        self.roles |= given
        self.trained = chosen or self._choose(ignored, wanted)
        self._check(wanted)
        self.picked: list[int] = []
        if wanted is None and not cells.named and (given or ignored or chosen):
            places = {name: place for place, name in enumerate(self.trained)}
            self.picked = [places.get(name, -1) for name in cells.names]
        used = {*self.trained, *self.roles.values()}
        self.carried = [n for n in cells.names if n not in used and self._says_something(n)]
        ids = (
            n for n in self.carried if n in survey.samples and n not in ignored and survey.is_id(n)
        )
        if "id" not in self.roles and cells.trained is None and (first := next(ids, None)):
            self.roles["id"] = first
            self.carried.remove(first)

    def _chosen(self, given: dict[str, str], ignored: set[str]) -> list[str]:
        origin = self._cells.origin
        names = [self._finder.need(n, "columns", origin) for n in self._options.columns or ()]
        for role, name in given.items():
            if name in names:
                raise SomsimError(f"columns: {name!r} is also the `{role}`. Leave it out of one.")
        if len(set(names)) < len(names):
            raise SomsimError("columns: a column is named twice")
        if not (names := [name for name in names if name not in ignored]):
            raise SomsimError("columns: there is none left to train on")
        return names

    def _by_name(self, wanted: Wanted) -> list[str] | None:
        """Return the data's names for a network's columns, or None to match them by position."""
        found = [self._finder.get(name) for name in wanted.columns]
        if self._cells.named:
            if lacking := [n for n, f in zip(wanted.columns, found, strict=True) if f is None]:
                raise SomsimError(
                    f"{self._cells.origin} lacks the network's column{'s' * (len(lacking) > 1)} "
                    f"{listing(lacking)}. It has {listing(self._cells.names, 12)}."
                )
        elif None in found or wanted.columns == default_names(len(found)):
            return None
        return found  # type: ignore[return-value]

    def _as_before(self, wanted: Wanted, spoken_for: set[str]) -> list[str] | None:
        """Return the columns at the places of those that were chosen for training, if any were."""
        if len(wanted.picked) != len(self._cells.names):
            return None
        names = picked_from(self._cells.names, wanted.picked)
        return names if spoken_for.isdisjoint(names) else None

    def _known_roles(self, wanted: Wanted) -> dict[str, str]:
        # Without names, x3 is the old label only if there are more columns than the network has.
        if not self._cells.named and len(self._cells.names) <= len(wanted.columns):
            return {}
        found = {role: self._finder.get(name) for role, name in wanted.roles.items()}
        return {role: name for role, name in found.items() if name is not None}

    def _says_something(self, name: str) -> bool:
        if name in self._cells.optional:
            sample = self.survey.samples.get(name)
            return sample is not None and bool((sample != "1").any())
        return name in self.survey.samples or not (name[0] == "x" and name[1:].isdigit())

    def _choose(self, ignored: set[str], wanted: Wanted | None) -> list[str]:
        survey, declared = self.survey, self._cells.trained
        taken = ignored | set(self.roles.values())
        free = [name for name in self._cells.names if name not in taken]
        if declared is not None:
            signal = set(declared) - ignored - set(self._options.roles().values())
            if unused := [n for n in free if n not in signal and n not in self._cells.optional]:
                self.notes.append(f"not trained on, as the file declares: {listing(unused)}")
            offered = [name for name in declared if name in signal]
            free = [name for name in offered if name not in taken] or offered
        empty = [name for name in free if name not in survey.samples]
        text = [name for name in free if name in survey.samples and not survey.is_numeric(name)]
        ids, codes = [], []
        if declared is None:
            ids = [name for name in free if name in survey.samples and survey.is_id(name)]
            numbers = _without(free, empty, text, ids)
            codes = [name for name in numbers if survey.is_code(name)]
        else:
            text = []
        if wanted is not None:  # By position, a column that is needed is not second-guessed.
            for left_out in ([empty, text, ids, codes], [text, ids], [empty, text], [text]):
                if len(trained := _without(free, *left_out)) == len(wanted.columns):
                    return trained
        if not _without(free, empty, text, ids, codes):
            ids, codes = [name for name in ids if name in text], []
        self.texts = _without(text, ids)
        reasons = {
            "an id or a row counter": ids,
            "text or dates": self.texts,
            "codes or dates": codes,
            "no values": [name for name in empty if self._says_something(name) or declared],
        }
        for reason, names in reasons.items():
            if names:
                self.notes.append(f"not trained on ({reason}): {listing(names, 30)}")
        return _without(free, empty, text, ids, codes)

    def _check(self, wanted: Wanted | None) -> None:
        origin, count = self._cells.origin, len(self.trained)
        if wanted is not None and count != len(wanted.columns):
            raise SomsimError(
                f"{origin} has {count} numeric columns and the network {len(wanted.columns)}, and "
                "without names they are matched by position. Set `columns`, `label` or `ignore`."
            )
        if not count and (self._options.roles() or self._options.ignore):
            raise SomsimError(f"{origin} has no column of numbers left to train on")
        if not count:
            raise SomsimError(
                f"{origin} has no column of numbers among {listing(self._cells.names)}. "
                "If these are not its columns, set `separator` or `header`."
            )


def _without(names: list[str], *groups: list[str]) -> list[str]:
    dropped = set().union(*groups)
    return [name for name in names if name not in dropped]
