"""How large a run may be. Each limit is far above what real logs hold."""

MAX_STEPS = 10_000
MAX_TEXT = 4_000_000  # characters in one string
MAX_NESTING = 64  # levels of lists and objects
