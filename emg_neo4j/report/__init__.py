"""Two views of corrections: one for the terminal, and one for the browser."""

from emg_neo4j.report.comparison import Comparison
from emg_neo4j.report.page import render_html
from emg_neo4j.report.terminal import render_terminal

__all__ = ["Comparison", "render_html", "render_terminal"]
