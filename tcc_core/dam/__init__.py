"""DAM, Kintsugi Health's Depression–Anxiety Model. The rest of the product meets it as one more scorer."""
