"""The batch form of ``atomic-schemas validate``."""
