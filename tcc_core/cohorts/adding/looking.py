"""What is in the files that a source offers, and in those that the cohort has. Only what may have changed is read."""

import contextlib

from tcc_core.audio import sources
from tcc_core.cohorts.adding.offer import Offered
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile
from tcc_core.records.source import SourceFile


def _as_file(said: SourceFile) -> AudioFile:
    return AudioFile(path=said.path, member=said.member)


class Disk:
    def __init__(self, stored: Cohort) -> None:
        self.stored = stored
        self._by_name = {said.name: said for said in stored.source_files}
        self._by_number = {said.number: said for said in stored.source_files}
        self._held = {file.number: file for visit in stored.visits for file in visit.files}
        self._sizes = {said.stamp[0] for said in stored.source_files if said.stamp}
        self._sizes |= {size for entry in stored.withdrawn for size in entry.sizes or ()}
        self._lacks_sizes = any(entry.sizes is None and entry.files for entry in stored.withdrawn)

    def looked_at(self, offered: Offered) -> Offered:
        """With its hash. A file that is nobody's is read only if its name or size is that of a known one."""
        file, said = offered.file, self._by_name.get(offered.file.name)
        with contextlib.suppress(OSError):
            stamp = sources.full_stamp(self.stored, file)
            if said and said.sha256 and said.stamp == stamp:
                sha256 = said.sha256
            elif said or offered.place or stamp[0] in self._sizes or self._lacks_sizes:
                sha256 = sources.present_hash(self.stored, file)
            else:
                return offered
            return offered._replace(file=file.but(sha256=sha256, stamp=stamp[:2]), stamp=stamp)
        return offered

    def others(self, offered: list[Offered]) -> list[Offered]:
        """The cohort's files that the source does not mention, and that now hold something else."""
        names, found = {each.file.name for each in offered}, []
        for said in self.stored.source_files:
            if said.name not in names and said.number in self._held and not self._held[said.number].stored:
                now = self.looked_at(Offered(_as_file(said), None))
                if now.file.sha256 not in ("", said.sha256):
                    found.append(now)
        return found

    def is_there(self, number: int) -> bool:
        """Whether that recording of the source still lies where it did."""
        said = self._by_number[number]
        sha256 = self.looked_at(Offered(_as_file(said), None)).file.sha256 if said.path else ""
        return bool(sha256) and said.sha256 in ("", sha256)
