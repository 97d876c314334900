"""Wen et al. 2017: main effects and epistasis of miRNAs on the stage of colon cancer."""
