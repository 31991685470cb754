from __future__ import annotations

import secrets


def seed_or_new(seed: int | None) -> int:
    """A new one has 32 bits: few enough digits to type."""
    return secrets.randbits(32) if seed is None else seed
