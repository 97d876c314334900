cerna:
  planted:
    genes: simulated:cerna/genes.tsv
    mirnas: simulated:cerna/mirnas.tsv
    samples: simulated:cerna/samples.tsv
    annotation: simulated:cerna/annotation.tsv
    interactions: [simulated:cerna/interactions.tsv]
    lncrna_diseases: simulated:cerna/lncrna_diseases.tsv
    kegg: simulated:cerna/gene_sets.gmt
    go: simulated:cerna/gene_sets.gmt
    disgenet: simulated:cerna/gene_sets.gmt
    mirbase: []
    hgnc: []
    # ICA runs in single precision, where processors differ in the fifth digit.
    tolerance: 1.0e-3
    ica: { components: 6 }
