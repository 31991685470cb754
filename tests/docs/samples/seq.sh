# shellcheck shell=bash
# Small files under the names that the examples of `seq` use, made from those in examples/seq.

# Prints a file's letters on one line.
letters() {
  grep -v '>' "examples/seq/$1" | tr -d '\n'
}

human=$(letters mt_human.fa)
orang=$(letters mt_orang.fa)

gzip -c examples/seq/mt_human.fa | tee genome.fa.gz >reference.fa.gz
gzip -c examples/seq/mt_orang.fa >strain.fa.gz
printf '>guide\n%s\n' "${human:2000:23}" >guides.fa

# The second read holds the primer 515F.
first=${human:100:40}
second=GTGCCAGCAGCCGCGGTAA${human:300:21}
printf '@%s\n%s\n+\n%s\n' first "$first" "${first//?/I}" second "$second" "${second//?/I}" | gzip >reads.fq.gz
printf '>%s\n%s\n' first "${human:50:150}" second "${orang:250:150}" >windows.fa

tee queries.faa <examples/seq/query.faa >kinase.fa
gzip -c examples/seq/proteins.faa >uniprot.fasta.gz
cp examples/seq/proteins.faa homologues.fa
printf '>P00338 L-lactate dehydrogenase A chain\nMATLKDQLIYNLLKEEQ\n' >proteins.fa

echo NC_012920.1 >accessions.txt
printf 'NC_012920.1\tRefSeq\tgene\t3307\t4262\t.\t+\t.\tName=ND1\n' | gzip >annotations.gff.gz
