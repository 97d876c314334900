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
    ica: { components: 6 }
