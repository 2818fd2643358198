"""What is secret, and how it is hidden. Every output asks this package.

Facts, such as that a value is in a Secret, may refuse a commit. Guesses from names only hide text or cost time.
"""

from undry.model.secrets.carriers import holds_secret_values, scalar_texts, secret_values, split_hashed_name
from undry.model.secrets.masker import MASK, Masked, Masker, conceal, masker_for

__all__ = [
    "MASK",
    "Masked",
    "Masker",
    "conceal",
    "holds_secret_values",
    "masker_for",
    "scalar_texts",
    "secret_values",
    "split_hashed_name",
]
