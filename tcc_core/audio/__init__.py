"""Decoding, speech detection, segments, MFCCs and recording quality."""
