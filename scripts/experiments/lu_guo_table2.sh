#!/usr/bin/env bash
# Reproduces Table 2 of Lu and Guo, which varies the paragraph's length.
source "$(dirname "$0")/common.sh"

row acnn-para-150 "ACNN-para-150" acnn-para-100 "43.97 25.63 17.48 12.91 39.95" \
  $lstm "${words[@]}" --paragraph-tokens 150
row acnn-para-120 "ACNN-para-120" acnn-para-100 "44.22 25.94 17.80 13.26 40.33" \
  $lstm "${words[@]}" --paragraph-tokens 120
row acnn-para-100 "ACNN-para-100" - "44.37 26.15 18.02 13.49 40.57" \
  $lstm "${words[@]}" --paragraph-tokens 100

table "Lu and Guo, Table 2, with the sentence marked in its paragraph"
