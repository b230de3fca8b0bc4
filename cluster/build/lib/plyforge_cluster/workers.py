"""Which workers may be given a unit."""

from collections import defaultdict

# A bad unit fails everywhere, and a bad worker fails everything. So many units in a row tell the two apart.
_UNITS_TO_SET_ASIDE = 3


class Workers:
    """The workers that are there, less those that have shown themselves broken."""

    def __init__(self) -> None:
        self.present: set[str] = set()
        self._set_aside: set[str] = set()
        self._failed_in_a_row: defaultdict[str, set[int]] = defaultdict(set)

    def usable(self) -> set[str]:
        """With no other left, broken workers are tried again, so that the run ends one way or the other."""
        return (self.present - self._set_aside) or self.present

    def is_set_aside(self, worker: str) -> bool:
        return worker in self._set_aside and bool(self.present - self._set_aside)

    def allowed(self, failed_on: set[str]) -> set[str] | None:
        """Where a unit may run; None for anywhere, workers that join later included."""
        allowed = (self.usable() - failed_on) or self.usable()
        return None if allowed == self.present else allowed

    def note_success(self, worker: str) -> None:
        self._failed_in_a_row.pop(worker, None)

    def note_failure(self, worker: str, unit: int) -> bool:
        """Whether this sets the worker aside. The last usable one never is."""
        self._failed_in_a_row[worker].add(unit)
        is_broken = len(self._failed_in_a_row[worker]) >= _UNITS_TO_SET_ASIDE
        if is_broken and worker in self.present - self._set_aside and len(self.usable()) > 1:
            self._set_aside.add(worker)
            return True
        return False
