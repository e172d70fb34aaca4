"""The trial that reference.R reads: `python -m tests.study.reference | Rscript tests/study/reference.R`."""

import numpy as np
import pandas as pd


def table():
    """90 people in three arms, with drift, dropout and missed visits. RandomState's numbers never change."""
    rng, rows = np.random.RandomState(0), []
    for person in range(90):
        arm, sex = ("placebo", "low", "high")[person % 3], "fm"[person // 3 % 2]
        usual, level, wandering, age = rng.normal(32, 5), rng.normal(0, 0.08), 0, rng.randint(20, 70)
        for visit in range(5):
            wandering = 0.8 * wandering + rng.normal(0, 0.02 * (1 + visit / 2))
            total = round(usual - visit * (1 + person % 3) + rng.normal(0, 2 + visit) - 20 * wandering)
            device, dose = "ABC"[rng.randint(3)], round(rng.uniform(0, 20), 1)
            pitch = (205 if sex == "f" else 117) * np.exp(level + wandering + 0.02 * (device == "B") - 0.001 * total)
            if visit == 0 or rng.random_sample() > 0.05:
                rows.append(
                    (f"P{person:02}", f"week{visit}", arm, sex, age, device, dose, max(total, 0), round(pitch, 2))
                )
            if rng.random_sample() < 0.002 * total:
                break
    columns = ["participant", "visit", "arm", "sex", "age", "device", "dose", "madrs", "pitch"]
    return pd.DataFrame(rows, columns=columns)


if __name__ == "__main__":
    print(table().to_csv(index=False))
