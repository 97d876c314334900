"""Four miRNA studies reproduced, tested and made to run on your own data."""
