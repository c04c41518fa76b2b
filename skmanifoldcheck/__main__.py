"""``python -m skmanifoldcheck``"""

from skmanifoldcheck.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
