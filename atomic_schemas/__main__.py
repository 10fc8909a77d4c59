"""``python -m atomic_schemas`` is the ``atomic-schemas`` command."""

from atomic_schemas.cli import main

if __name__ == "__main__":
    main()
