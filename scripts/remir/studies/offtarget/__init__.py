"""Off-target regulation after miRNA transfection (Taguchi 2018, Cells 7:54)."""
