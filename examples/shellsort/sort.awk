# A Shell sort of item[1..n], which compares items only with before().
BEGIN {
	while ((getline < "settings.toml") > 0)
		if ($2 == "=")
			setting[$1] = $3
}

function sort(item, n,    gaps, k, gap, i, j, moving) {
	gap = 1
	do {
		gaps[++k] = gap
		gap = int(gap * setting["growth"] + 0.5) + setting["offset"]
	} while (gap > gaps[k] && gap <= n * setting["reach"])
	for (; k > 0; k--)
		for (i = 1 + (gap = gaps[k]); i <= n; i++) {
			moving = item[i]
			for (j = i; j > gap && before(moving, item[j - gap]); j -= gap)
				item[j] = item[j - gap]
			item[j] = moving
		}
}
