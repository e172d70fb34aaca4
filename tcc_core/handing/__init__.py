"""Handing a study on: exports, packs, and de-identified copies."""
