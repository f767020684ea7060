"""The ``tcda`` command."""

from tcda_pyg.cli.main import main

__all__ = ["main"]
