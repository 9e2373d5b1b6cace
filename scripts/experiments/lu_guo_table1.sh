#!/usr/bin/env bash
# Reproduces Table 1 of Lu and Guo, and adds our best variant of their model.
source "$(dirname "$0")/common.sh"
du="$lstm $no_copying --no-tanh-attention --input-feeding --replace-unknown"

row seq2seq "Seq2Seq" - "31.34 13.79 7.36 4.26 29.75" \
  $lstm $no_copying --no-source-attention
row du-sent "Du-sent" seq2seq "43.09 25.96 17.50 12.28 39.75" \
  $du "${words[@]}" --max-source-tokens 100
row du-para "Du-para" du-sent "42.54 25.33 16.98 11.86 39.37" \
  $du "${words[@]}" --max-source-tokens 100 --paragraph-tokens 100 \
  --paragraph-hidden-size $paragraph_size --no-mark-sentence
row acnn-sent "ACNN-sent" du-sent "44.78 26.83 18.72 13.97 41.08" \
  $lstm "${words[@]}"
row acnn-para-100 "ACNN-para, sentence marked" acnn-sent "44.37 26.15 18.02 13.49 40.57" \
  $lstm "${words[@]}" --paragraph-tokens 100
row acnn-best "ACNN-sent, our best variant" acnn-sent - \
  $small "${words[@]}"

table "Lu and Guo, Table 1"
