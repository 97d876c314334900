epistasis:
  colon:
    data: paper
    expression: wen_colon
    phenotype: stage
    disease: [colon, colorectal]
