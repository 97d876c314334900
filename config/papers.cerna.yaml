cerna:
  lihc:
    data: paper
    # ICA runs in single precision, where processors differ in the fifth digit.
    tolerance: 1.0e-3
    tcga: TCGA-LIHC
    disease_words: [liver, hepat]
    # The six lncRNAs and four triplets that the paper relates to survival.
    signatures:
      ceRNA1: [LINC00311, hsa-miR-218-5p, KLF9]
      ceRNA2: [LINC00311, hsa-miR-222-3p, SOD2]
      ceRNA3: [NEAT1, hsa-miR-222-3p, SOD2]
      ceRNA4: [C5orf17, hsa-miR-222-3p, SOD2]
      LINC00311: [LINC00311]
      ZNF503-AS1: [ZNF503-AS1]
      C5orf17: [C5orf17]
      NEAT1: [NEAT1]
      MEG3: [MEG3]
      LINC00242: [LINC00242]
