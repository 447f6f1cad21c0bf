"""How large a run may be. Each limit is far above what real logs hold."""

MAX_STEPS = 10_000
MAX_TEXT = 4_000_000  # characters in one string
MAX_NESTING = 64  # levels of lists and objects
MAX_RECORD = 32_000_000  # characters of one run in a log
MAX_CONTAINERS = 1_000_000  # lists and objects of one run in a log
MAX_PIECES = 100_000  # spans of one trace, or messages of one run logged one a line
MAX_UNREADABLE = 20_000  # records or blank lines in a row that hold no run, before a file is given up

TOO_DEEP = f"values are nested deeper than the limit of {MAX_NESTING} levels"
