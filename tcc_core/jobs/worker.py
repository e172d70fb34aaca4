"""The process behind a job: `python -m tcc_core.jobs.worker FOLDER`."""

import contextlib
import sys
import time
import traceback
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tcc_core import cores
from tcc_core.errors import TccError, describe
from tcc_core.progress import one_of
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Point
from tcc_core.storage import cohort_store, erasures, job_store, run_store

if TYPE_CHECKING:
    from tcc_core.training.scheduling import ExecutionOptions


class _Cancelled(Exception):
    pass


class Worker:
    def __init__(self, job: job_store.Job) -> None:
        self.job, self.status, self.written_at = job, job.status, 0.0
        self.cohort: Cohort | None = None
        self.saved: list[str] = []

    def update(self, **changes: object) -> None:
        """At once for a new state, and otherwise at most once a second."""
        self.status = self.status.but(**changes)
        if "state" in changes or time.monotonic() - self.written_at > 1:
            job_store.write_status(self.job.folder, self.status)
            self.written_at = time.monotonic()

    def progress(self, fraction: float, text: str) -> None:
        if self.job.is_cancelled:
            raise _Cancelled
        self.update(fraction=fraction, text=text)

    def on_curve(self, title: str, curve: list[Point]) -> None:
        if curve:
            self.update(curves=self.status.curves | {title: list(curve)})

    def wait_for_earlier_jobs(self) -> None:
        self.update(state="queued")
        while any(job.is_active and job.status.asked_at < self.status.asked_at for job in job_store.listing()[0]):
            self.progress(0, "Waiting for an earlier job to finish")
            time.sleep(0.5)
        self.update(state="running", text="Loading")

    def work(self) -> tuple[list[str], list[str]]:
        """Run ids and warnings. torch is imported only now, so that a waiting job takes little memory."""
        from tcc_core import hardware, scorers
        from tcc_core.cohorts import transcribing
        from tcc_core.cohorts.proposals import search_cohort
        from tcc_core.features.voice.cohorts import measure_waiting
        from tcc_core.inference.scorer import ValidationOptions
        from tcc_core.review.sketching import sketch_cohort
        from tcc_core.training import reproduce, run_words
        from tcc_core.training.scheduling import ExecutionOptions

        hardware.reuse_memory()
        order = self.job.order
        execution = ExecutionOptions(order.device, progress=self.progress, on_curve=self.on_curve)
        cohort = self.cohort = cohort_store.load(order.cohort)
        if order.kind == "measure":
            return [], measure_waiting(cohort, self.progress).warnings
        if order.kind == "speakers":
            return [], search_cohort(cohort, self.progress)
        if order.kind == "check":
            return [], sketch_cohort(cohort, self.progress)
        if order.kind == "transcribe":
            asked = transcribing.Asked(order.recogniser, order.language, order.again)
            return [], transcribing.transcribe_cohort(cohort, asked, progress=self.progress)
        if order.kind == "embed":
            run_words.work_out(run_store.load(order.run or ""), progress=self.progress)
            return [order.run or ""], []
        if order.kind == "validate":
            chosen = order.settings.model_dump(include={"adapt_to_site", "reference", "task", "classes_from", "cutoff"})
            scorer, options = scorers.find(order.checkpoint or ""), ValidationOptions(order.ids_differ, **chosen)
            run = scorer.validate(cohort, options, order.device, self.progress)
            return [run.info.id], run.info.warnings
        if order.kind == "reproduce":
            made, warnings = reproduce.reproduce_paper(cohort, order.settings, execution)
            return [run.info.id for run in made], warnings
        return self.train(cohort, execution)

    def train(self, cohort: Cohort, execution: "ExecutionOptions") -> tuple[list[str], list[str]]:
        from tcc_core.training import experiment

        trainings, made, warnings = self.job.order.trainings(), [], []
        for done, (settings, name) in enumerate(trainings):
            within = one_of(self.progress, done, len(trainings))

            run, own, saved_as = experiment.train(
                cohort, settings, replace(execution, progress=within), name, may_rename=True
            )
            made.append(run.info.id)
            self.saved += [saved_as] if saved_as else []
            warnings += own + run.info.warnings
        return made, warnings

    def finish(self, **changes: object) -> None:
        """The last message may name a participant, so it is not stored after an erasure."""
        try:
            with erasures.writing(self.cohort) if self.cohort else contextlib.nullcontext():
                if changes["state"] == "failed":
                    traceback.print_exc()
                self.update(**changes)
        except TccError as error:
            self.update(state="failed", text=describe(error), warnings=[])

    def run(self) -> None:
        try:
            self.wait_for_earlier_jobs()
            made, warnings = self.work()
            self.finish(state="done", fraction=1.0, text="Finished.", runs=made, saved=self.saved, warnings=warnings)
        except _Cancelled:
            self.update(state="cancelled", text="It was cancelled. Finished work is kept.")
        except Exception as error:
            self.finish(state="failed", text=describe(error))


if __name__ == "__main__":
    cores.give_way()
    with job_store.worker_lock(Path(sys.argv[1])):
        Worker(job_store.read(Path(sys.argv[1]))).run()
