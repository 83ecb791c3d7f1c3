"""A Streaming combiner that adds up the values of each key."""

import itertools
import sys

records = (line.rstrip("\n").split("\t") for line in sys.stdin)
for key, group in itertools.groupby(records, lambda record: record[0]):
    print(key, sum(int(value) for _, value in group), sep="\t")
