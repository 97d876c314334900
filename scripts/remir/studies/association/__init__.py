"""MiRAI (Pasquier and Gardès 2016), its controls, and a predictor of miRNA-disease links."""
