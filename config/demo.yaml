# What runs when no study is configured: all four on simulated data with planted answers.
results: results/demo
expected: results/expected/demo

epistasis:
  planted:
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

offtarget:
  planted:
    samples: simulated:offtarget/samples.tsv
    utrs: simulated:offtarget/utrs.fa
    targets: simulated:offtarget/targets.tsv
    gene_sets: simulated:offtarget/gene_sets.gmt
    network: simulated:offtarget/network.tsv
    dicer_bound: simulated:offtarget/dicer_bound.tsv
    dicer_bound_label: simulated genes
    trials: 30
    transcription_factors: simulated:offtarget/gene_sets.gmt
    pathways: simulated:offtarget/gene_sets.gmt
    compounds_down: simulated:offtarget/gene_sets.gmt
    compounds_up: simulated:offtarget/gene_sets.gmt
    tissues_up: simulated:offtarget/gene_sets.gmt
    tissues_down: simulated:offtarget/gene_sets.gmt
    pluripotency: simulated:offtarget/gene_sets.gmt
    signatures: simulated:offtarget/gene_sets.gmt
    perturbations_up: simulated:offtarget/gene_sets.gmt
    perturbations_down: simulated:offtarget/gene_sets.gmt
    seed_families: simulated:offtarget/gene_sets.gmt
    symbols: simulated:offtarget/symbols.tsv
    orthologs: simulated:offtarget/orthologs.tsv
    transcripts: []
    mirbase: []

association:
  planted:
    associations: simulated:association/associations.tsv
    later: simulated:association/later.tsv
    mesh: simulated:association/mtrees.bin
    records: simulated:association/miRNA.dat
    aliases: simulated:association/aliases.txt
    coordinates: simulated:association/hsa.gff3
    families: simulated:association/miFam.dat
    targets: [simulated:association/targets.tsv]
    abstracts: simulated:association/abstracts.xml
    new_diseases: [Simulated class 1]

cerna:
  planted:
    genes: simulated:cerna/genes.tsv
    mirnas: simulated:cerna/mirnas.tsv
    samples: simulated:cerna/samples.tsv
    annotation: simulated:cerna/annotation.tsv
    interactions: [simulated:cerna/interactions.tsv]
    lncrna_diseases: simulated:cerna/lncrna_diseases.tsv
    hallmark: []
    kegg: simulated:cerna/gene_sets.gmt
    go: simulated:cerna/gene_sets.gmt
    disgenet: simulated:cerna/gene_sets.gmt
    mirbase: []
    hgnc: []
    ica: { components: 6 }
