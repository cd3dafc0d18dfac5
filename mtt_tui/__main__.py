import sys

from mtt_tui.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
