# The ceRNA study on all 33 TCGA cohorts: about 11,000 samples and 47 GB of count files from GDC.
# Delete the lines of those that you do not need, or ask for one: results/tcga/cerna/luad/summary.json.
# A cohort without normal samples gets everything but differential expression.
results: results/tcga
cerna:
  acc: { tcga: TCGA-ACC }
  blca: { tcga: TCGA-BLCA }
  brca: { tcga: TCGA-BRCA }
  cesc: { tcga: TCGA-CESC }
  chol: { tcga: TCGA-CHOL }
  coad: { tcga: TCGA-COAD }
  dlbc: { tcga: TCGA-DLBC }
  esca: { tcga: TCGA-ESCA }
  gbm: { tcga: TCGA-GBM }
  hnsc: { tcga: TCGA-HNSC }
  kich: { tcga: TCGA-KICH }
  kirc: { tcga: TCGA-KIRC }
  kirp: { tcga: TCGA-KIRP }
  laml: { tcga: TCGA-LAML }
  lgg: { tcga: TCGA-LGG }
  lihc: { tcga: TCGA-LIHC }
  luad: { tcga: TCGA-LUAD }
  lusc: { tcga: TCGA-LUSC }
  meso: { tcga: TCGA-MESO }
  ov: { tcga: TCGA-OV }
  paad: { tcga: TCGA-PAAD }
  pcpg: { tcga: TCGA-PCPG }
  prad: { tcga: TCGA-PRAD }
  read: { tcga: TCGA-READ }
  sarc: { tcga: TCGA-SARC }
  skcm: { tcga: TCGA-SKCM }
  stad: { tcga: TCGA-STAD }
  tgct: { tcga: TCGA-TGCT }
  thca: { tcga: TCGA-THCA }
  thym: { tcga: TCGA-THYM }
  ucec: { tcga: TCGA-UCEC }
  ucs: { tcga: TCGA-UCS }
  uvm: { tcga: TCGA-UVM }
