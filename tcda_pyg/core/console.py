"""Progress and notes, which go to standard error."""

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, TextColumn, TimeRemainingColumn

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress_bar(*columns: ProgressColumn, show: bool = True) -> Progress:
    """Return a bar with the time left. It shows only on a terminal, and clears itself."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        *columns,
        TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=300,
        refresh_per_second=2,
        disable=not (show and console.is_terminal),
    )
