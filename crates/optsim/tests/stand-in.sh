#!/bin/sh
# Stands in for clang or opt: copies its input, and adds its own command line.
case "$*" in *broken.c*) echo "broken.c: no good" >&2 && exit 1 ;; esac
cat
echo "${0##*/} $*"
