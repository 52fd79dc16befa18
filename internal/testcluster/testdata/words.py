import sys

from pyspark import SparkContext

words = SparkContext().textFile(sys.argv[1]).flatMap(str.split)
counts = words.map(lambda word: (word, 1)).reduceByKey(lambda a, b: a + b, 1).sortByKey()
counts.map(lambda pair: f"{pair[1]} {pair[0]}").saveAsTextFile(sys.argv[2])
