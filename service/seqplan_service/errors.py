"""The ways in which the service refuses a request. A bad spec or file raises `SpecError`."""


class ServiceError(Exception):
    """The message names the cause and the fix, in words meant for the user."""


class NotFoundError(ServiceError):
    """There is no such thing, or it is not this user's to see."""


class ForbiddenError(ServiceError):
    """The user may see this, but not do that to it."""


class ConflictError(ServiceError):
    """The request does not suit the present state of a job or dataset."""


class OutdatedError(ConflictError):
    """The job was made by another science version: it still opens, and can be rerun."""


class DamagedError(ConflictError):
    """Data that the catalogue calls stored is missing from the store."""


class OverLimitError(ServiceError):
    """The request would take the user past a limit on queued work or disk."""


class UnavailableError(ServiceError):
    """The disk, the store or the workers cannot serve now; the same request may work later."""


class ComputingError(UnavailableError):
    """A request's work raised an error, or killed its workers. Waiting will not mend that."""


class StartError(ServiceError):
    """The service cannot start with these settings."""
