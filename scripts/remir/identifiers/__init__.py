"""Names of miRNAs, genes, diseases and TCGA samples."""
