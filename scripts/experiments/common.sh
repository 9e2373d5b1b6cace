# Each table's script sources this file, then calls `row` for each row and `table` at the end.
# docs/guides/experiments.md describes the arguments and the variables.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)

fail() { echo "$(basename "$0"): $*" >&2; exit 2; }
absolute() { if [[ $1 = /* ]]; then echo "$1"; else echo "$PWD/$1"; fi; }

[[ $# -ge 2 && $1 =~ ^(cpu|paper)$ ]] || fail "give cpu or paper, a work folder or --list, and any rows"
profile=$1 work=$2 wanted=" ${*:3} "
for name in $wanted; do grep -q "^row $name " "$0" || fail "no such row: $name; --list shows them"; done
if [ "$profile" = cpu ]; then
  vectors=en_core_web_lg.txt contextual=sentence-transformers/all-MiniLM-L6-v2 kept=last
  budget="--max-update 1200 --disable-validation"
  transformer="--arch transformer_copy_qg"
  small="--arch acnn_lstm_small"
  # This is the small preset, with the paper's equations.
  lstm="$small --tanh-attention --no-pointer-head --no-copy-feedback --no-surface-features"
  lstm+=" --generate-names --no-tied-output"
  # A model that cannot copy needs more words of its own.
  no_copying="--no-copying --output-vocab-size 6144" paragraph_size=42
else
  vectors=glove.840B.300d.txt contextual=elmo kept=best
  budget="--fp16 --frequent-words 0"
  transformer="--arch transformer_copy_qg --max-epoch 20 --batch-size 64 --lr 0.001"
  transformer+=" --output-vocab-size 28000 --rank-by-frequency --source-vocab-size 45000"
  transformer+=" --vector-vocab-size 200000"
  lstm="--arch acnn_lstm --recipe lu_guo"
  small="--arch acnn_lstm --max-epoch 10 --no-tanh-attention --pointer-head --copy-feedback"
  small+=" --surface-features --no-generate-names --no-rank-by-frequency"
  no_copying="--no-copying" paragraph_size=100
fi
[ -z "${VECTORS:-}" ] || vectors=$(absolute "$VECTORS")
[ -z "${CONTEXTUAL:-}" ] || contextual=$CONTEXTUAL
[ ! -e "${CONTEXTUAL:-}" ] || contextual=$(absolute "$CONTEXTUAL")
words=(--word-vectors "$vectors") context=(--contextual "$contextual")
data=$(absolute "${DATA:-$work/downloads}") results=$(absolute "${RESULTS:-$work/results}")/$profile
rows=()
if [ "$work" != --list ]; then
  mkdir -p "$work" "$results"
  cd "$work"
fi

# Makes what a row with these flags needs and the work folder lacks.
prepare() {
  "$root/scripts/prepare_du" . "$data"
  case " $* " in
    *" en_core_web_lg.txt "*) [ -e "$vectors" ] ||
      python "$root/preprocess/spacy_vectors.py" "${SPACY_VECTORS:-en_core_web_lg}" -o "$vectors" ;;
    *" glove.840B.300d.txt "*) python "$root/preprocess/fetch_vectors.py" glove -o . ;;
  esac
  [[ " $* " != *" --contextual elmo "* ]] || python "$root/preprocess/fetch_vectors.py" elmo -o .
  if [[ " $* " = *" --contextual "* ]] && ! grep -qsxF "$contextual" bin/cached; then
    python "$here/fill_cache.py" "$contextual"
    echo "$contextual" >> bin/cached
  fi
}

# run NAME SEED FLAG...: trains, asks and scores, unless that is done. A stopped run goes on.
run() {
  local folder=rows/$profile/$1/$2 result=$results/$1.$2.json
  local command=(fairseq-train bin "${@:3}" --seed "$2")
  python "$here/results.py" check "$result" -- "${command[@]}"
  if [ -e "$result" ]; then
    echo "$1, seed $2: finished already" >&2
    return
  fi
  prepare "${@:3}"
  mkdir -p "$folder"
  if [ -e "$folder/checkpoint_last.pt" ] && [ "$(cat "$folder/command")" != "${command[*]}" ]; then
    fail "$PWD/$folder was started with other flags; delete it, or use another work folder"
  fi
  echo "${command[*]}" > "$folder/command"
  if [ ! -e "$folder/trained" ]; then
    echo "$1, seed $2: training; the log is $PWD/$folder/train.log" >&2
    "${command[@]}" --user-dir "$root/qg_plugin" --save-dir "$folder" \
      --no-epoch-checkpoints --log-format simple >> "$folder/train.log" 2>&1 ||
      fail "$1 failed: $(tail -n 1 "$folder/train.log")"
    touch "$folder/trained"
  fi
  qg analyze text --split test --model "$folder/checkpoint_$kept.pt" --contextual-cache bin \
    --no-int8 -o "$folder/questions.txt" --json > "$folder/copying.json"
  python "$here/results.py" record "$result" --run "$folder" -- "${command[@]}"
}

# row NAME LABEL COMPARED_WITH PUBLISHED_FIGURES FLAG...: adds a row to the table, and runs or lists
# it if it is wanted.
row() {
  rows+=(--row "${@:1:4}")
  [[ $wanted = "  " || $wanted = *" $1 "* ]] || return 0
  if [ "$work" = --list ]; then
    echo "$1" "${@:5}" $budget
    return
  fi
  for seed in ${SEEDS:-1}; do run "$1" "$seed" "${@:5}" $budget ${FLAGS:-}; done
}

# table TITLE [OPTION...]: writes the table of the rows added so far.
table() {
  [ "$work" = --list ] ||
    python "$here/tables.py" "$results/$(basename "$0" .sh).md" --title "$@" "${rows[@]}"
}
