"""Four miRNA studies reproduced, tested and made to run on your own data."""

__version__ = "0.1.0"
