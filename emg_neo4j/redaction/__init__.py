"""Take keys, tokens and passwords out of runs before anything is stored, embedded or shown."""

from emg_neo4j.redaction.redactor import Redactor, Rule
from emg_neo4j.redaction.values import REDACTED

__all__ = ["REDACTED", "Redactor", "Rule"]
