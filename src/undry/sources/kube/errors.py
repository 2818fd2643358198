"""The ways a request to a cluster fails. They differ because "absent" may be an answer and the others never are."""

from undry.model.problems import InputError, MissingInputError, TemporaryError


class NotFoundError(MissingInputError):
    """The API server itself says that the object or its kind does not exist."""


class ForbiddenError(MissingInputError):
    """Our credentials were refused, or do not allow the request."""

    def __init__(self, message: str, *, by_admission: bool = False, hint: str = "") -> None:
        super().__init__(message, hint=hint)
        self.by_admission = by_admission
        """True when a quota, Pod Security or another admission rule refused the object, not the user."""


class UnreachableError(TemporaryError):
    """The cluster gave no usable answer."""


class ConflictError(TemporaryError):
    """The object exists already, changed meanwhile, or a watch or list has fallen too far behind."""


class RejectedError(InputError):
    """The API server or an admission rule finds the request invalid."""
