import sys

from plyforge_cluster.cli import main

if __name__ == "__main__":
    sys.exit(main())
