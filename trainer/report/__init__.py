"""One self-contained HTML page on how some models do in simulation."""

from askwise.trainer.report.page import write_report

__all__ = ["write_report"]
