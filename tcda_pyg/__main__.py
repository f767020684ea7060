import sys

from tcda_pyg.cli import main

sys.exit(main())
