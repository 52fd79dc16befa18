#!/bin/sh
# count.sh ORDERS: prints how many rows there are and how many are bad, as properties.
set -eu
awk -F, '$4 !~ /^[0-9]+(\.[0-9]+)?$/ { bad++ }
	END { printf "rows=%d\nbad=%d\nbadRate=%.4f\n", NR, bad, NR ? bad / NR : 1 }' "$1"
