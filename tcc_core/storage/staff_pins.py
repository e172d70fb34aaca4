"""Each cohort's staff PIN, which keeps a participant from the list of the others. It stays out of packs."""

import hashlib
import hmac
import secrets
from pathlib import Path

from tcc_core import workspace
from tcc_core.errors import TccError

SHORTEST = 4
_SALT_BYTES, _ROUNDS = 16, 100_000


def _path(cohort_name: str) -> Path:
    return workspace.folder("keys") / f"{workspace.check_name(cohort_name, 'cohort')}.pin"


def _hashed(pin: str, salt: bytes) -> bytes:
    return salt + hashlib.pbkdf2_hmac("sha256", pin.strip().encode(), salt, _ROUNDS)


def is_set(cohort_name: str) -> bool:
    return _path(cohort_name).exists()


def save(cohort_name: str, pin: str, again: str) -> None:
    if len(pin.strip()) < SHORTEST or not pin.strip().isdecimal():
        raise TccError(f"A PIN has {SHORTEST} or more digits.")
    if pin.strip() != again.strip():
        raise TccError("The two PINs differ.")
    workspace.write(_path(cohort_name), _hashed(pin, secrets.token_bytes(_SALT_BYTES)))


def is_right(cohort_name: str, pin: str) -> bool:
    stored = workspace.read(_path(cohort_name))
    return hmac.compare_digest(stored, _hashed(pin, stored[:_SALT_BYTES]))


def delete(cohort_name: str) -> None:
    _path(cohort_name).unlink(missing_ok=True)
