#!/bin/sh
# total.sh INPUT OUTPUT: adds up the second column of a day's orders.
set -eu
awk -F, '{ sum += $2 } END { print sum }' "${1#file://}"/*.csv >"${2#file://}/total.txt"
