"""Finds a pair of primers in two genomes, and aligns the stretches between them.

It prints, among other things: MT_human: 1066 to 1497
"""

from pathlib import Path

from headrace import seq

folder = Path(__file__).parent.parent / "seq"
genomes = [folder / "mt_human.fa", folder / "mt_orang.fa"]
primers = {"forward": "CAAACTGGGATTAGATACCC", "reverse": "GAGGGTGACGGGCGGTGTGT"}

sites = seq.find(primers, genomes, errors=2)
print(sites)

regions = []
for name in dict.fromkeys(sites.record):
    own = sites.record == name
    start, end = sites.start[own].min(), sites.end[own].max()
    print(f"{name}: {start} to {end}")
    regions.append(f"{name}:{start}-{end}")

print(seq.align(*genomes, query_region=regions[0], target_region=regions[1], mode="global"))
