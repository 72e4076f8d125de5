#!/bin/sh
# Fails unless a shuffle of 1 to 100 comes out in order.
exec awk "$(cat sort.awk)"'
function before(a, b) { return a < b }
BEGIN {
	for (i = 1; i <= 100; i++)
		list[i] = i * 37 % 101
	sort(list, 100)
	for (i = 1; i <= 100; i++)
		if (list[i] != i) {
			print "place " i " holds " list[i]
			exit 1
		}
}'
