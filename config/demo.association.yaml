association:
  simulated:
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
