"""The ceRNA study: sparse ICA co-modules, a lncRNA-miRNA-mRNA network and survival (Shi et al. 2023)."""
