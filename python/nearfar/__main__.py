"""The `nearfar` command."""

import sys

from nearfar import _core


def main() -> int:
    return _core.main(["nearfar", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
