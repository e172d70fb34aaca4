"""Which parts of TCC's training help, judged without the tested site: `python -m benchmarks.recipes COHORT`.

COHORT is an imported cohort with three sites. For each of them, every recipe is trained on one of the other two and
tested on the second, and the other way round. Finished fits are kept, so it resumes if repeated.
"""

import itertools
import sys

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from tcc_core import hardware
from tcc_core.records.settings import Settings
from tcc_core.storage import cohort_store
from tcc_core.training import scheduling, splits
from tcc_core.training.adapting import site_of
from tcc_core.training.folds import FoldPlan
from tcc_core.training.prepared import PreparedCohort, prepare

RECIPES = {
    "starting weights": Settings(pretrained=True),
    "teacher": Settings(teacher=True),
    "both": Settings(pretrained=True, teacher=True),
}


def from_one_site(prepared: PreparedCohort, settings: Settings, site: str) -> pd.DataFrame:
    """The other sites' visits, as a model of this site alone judges them."""
    data, sites = prepared.data, np.array([site_of(visit) for visit in prepared.visits])
    others = {visit.participant for visit in prepared.visits if site_of(visit) != site}
    plan = FoldPlan(prepared, settings, splits.by_people(site, prepared.visits, data.visit, others, set(), 0))
    scheduling.finish(prepared, plan.fits(), scheduling.ExecutionOptions())
    fit, calibration = plan.result()
    visits, score = data.visit_means(plan.split.test, data.target.score(fit.test))
    columns = {"trained": site, "tested": sites[visits], "truth": data.truth[visits], "score": score}
    return pd.DataFrame(columns | calibration.decide(score))


def main(cohort: str) -> None:
    hardware.reuse_memory()
    prepared = prepare(cohort_store.load(cohort), RECIPES["both"])
    sites, rows = sorted({site_of(visit) for visit in prepared.visits}), []
    for name, settings in RECIPES.items():
        judged = pd.concat([from_one_site(prepared, settings, site) for site in sites])
        for kept_out, pair in itertools.product(sites, [pair for _, pair in judged.groupby(["trained", "tested"])]):
            if kept_out not in (pair.trained.iloc[0], pair.tested.iloc[0]):
                ua, auc = balanced_accuracy_score(pair.truth, pair.predicted), roc_auc_score(pair.truth, pair.score)
                rows.append({"without": kept_out, "recipe": name, "UA": ua, "AUC": auc})
    print(pd.DataFrame(rows).groupby(["without", "recipe"], sort=False).mean().sort_index(level=0).round(3))


if __name__ == "__main__":
    main(sys.argv[1])
