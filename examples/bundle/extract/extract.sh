#!/bin/sh
# extract.sh DAY OUTPUT: makes up a day's orders.
set -eu
printf 'tea,%s\ncoffee,100\n' "$1" >"${2#file://}/orders.csv"
touch "${2#file://}/_SUCCESS"
