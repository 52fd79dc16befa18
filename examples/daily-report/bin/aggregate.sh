#!/bin/sh
# aggregate.sh CUSTOMERS ORDERS REPORT: adds up the sound orders by region.
set -eu
awk -F, 'FILENAME == ARGV[1] { region[$1] = $2; next }
	$4 ~ /^[0-9]+(\.[0-9]+)?$/ { orders[region[$3]]++; revenue[region[$3]] += $4 }
	END { for (r in orders) printf "%s,%d,%.2f\n", r, orders[r], revenue[r] }' "$1" "$2" >totals.csv
{ echo region,orders,revenue && sort totals.csv; } >"$3"
cat "$3"
