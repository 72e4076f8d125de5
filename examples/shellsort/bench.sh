#!/bin/sh
# Counts the comparisons that sort a shuffled list, which is the same on every run.
exec awk "$(cat sort.awk)"'
function before(a, b) { comparisons++; return a < b }
BEGIN {
	for (x = i = 1; i <= 1000; i++)
		list[i] = x = x * 75 % 65537
	sort(list, 1000)
	print "METRIC comparisons=" comparisons
}'
