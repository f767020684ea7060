"""Train a model: the same as `tcda train`."""

import sys

from tcda_pyg.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
