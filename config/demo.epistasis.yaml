epistasis:
  simulated_cohort:
    expression: simulated:epistasis/expression.tsv
    samples: simulated:epistasis/samples.tsv
    phenotype: stage
    controls: { permutations: 30, fold_seeds: 3, alphas: 2 }
    disease: [simulated cancer]
    hmdd: simulated:epistasis/reports.tsv
    validated_targets: [simulated:epistasis/targets.tsv]
    disease_genes: simulated:epistasis/gene_sets.gmt
    gene_sets: [simulated:epistasis/gene_sets.gmt]
    predicted_targets: []
    mirbase: []
    mir2disease: []
    hgnc: []
