"""The errors that the product raises on purpose. Each message says what to do."""


class EmgError(Exception):
    """The root of every error here."""


class InputError(EmgError, ValueError):
    """A log, a run, a profile or an argument that cannot be used."""


class LimitError(InputError):
    """Input past a stated limit."""


class NotFoundError(EmgError, LookupError):
    """An id that names nothing in this namespace."""


class StoreError(EmgError):
    """Neo4j cannot be started, reached or used."""


class ModelError(EmgError):
    """An embedding or language model cannot be loaded or reached."""
