#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh [SECONDS] [HARNESS...]
# Fuzzes the harnesses one after another, by default all for 600 seconds each, and fails if any finds something.
# OPDIFF_FUZZ_SEEDS may name a folder of more seeds. A run goes on from the inputs that the last one kept.
set -euo pipefail
# shellcheck source=tests/fuzz/sanitized.sh
source "$(dirname "${BASH_SOURCE[0]}")/sanitized.sh"

# A seed's name matches its harness's pattern.
declare -A seed_patterns=(
  [hlo_text]='\.hlo$|/hlo/.*\.txt$' [mlir_text]='\.mlir$' [mlir_bytecode]='\.mlirbc$' [event_records]='events[^/]*$'
  [profile]='\.xplane\.pb' [step_records]='run_metadata|_step\.pbtxt$'
  [sniffing]=. [onnx]='\.onnx$' [tflite]='\.tflite$' [dump_names]='\.order\.txt$'
  [buffer_text]='\.buffers$' [buffer_proto]='\.hlo\.pb(txt|\.xz)?$'
)

seconds=600
if [[ ${1:-} =~ ^[0-9]+$ ]]; then
  seconds=$1
  shift
fi
if (($# == 0)); then
  set -- hlo_text mlir_text mlir_bytecode event_records sniffing dump_names buffer_text buffer_proto profile \
    step_records onnx tflite
fi
for name in "$@"; do
  if [[ ! -v seed_patterns[$name] ]]; then
    echo "There is no harness named '$name'. These are: ${!seed_patterns[*]}" >&2
    exit 2
  fi
done

# Small inputs run faster, but TensorFlow's containers and compiled modules are never small.
largest_input_of() { if [[ $1 =~ ^(sniffing|event_records|buffer_proto|profile)$ ]]; then echo 32768; else echo 8192; fi; }

# collect_seeds HARNESS FOLDER. A compressed file gives its contents too. A large one would be read only in part.
collect_seeds() {
  local file count=0
  rm -rf "$2"
  mkdir -p "$2"
  while IFS= read -r file; do
    count=$((count + 1))
    cp "$file" "$2/$count"
    if [[ $file == *.xz ]]; then xz --decompress --stdout "$file" >"$2/$count.unpacked"; fi
  done < <(find "$root/tests/data" "$root/resources/samples" "$root/tests/fuzz/seeds" \
    ${OPDIFF_FUZZ_SEEDS:+"$OPDIFF_FUZZ_SEEDS"} -type f -size "-${largest_input}c" | grep -E "${seed_patterns[$1]}")
  find "$2" -type f -size "+${largest_input}c" -delete
  if [[ -d $root/tests/fuzz/findings/$1 ]]; then cp "$root/tests/fuzz/findings/$1"/* "$2"; fi
}

# last PATTERN LOG: the number that follows the pattern's last match.
last() { grep -aoE "$1 *[0-9]+" "$2" | tail -n 1 | grep -oE '[0-9]+$' || echo 0; }

fuzzers=$root/build/fuzz
build_sanitized "$fuzzers" opdiff-fuzz -DOPDIFF_FUZZ=ON
row='%-14s %8s %12s %10s %8s %9s\n'
# shellcheck disable=SC2059  # the format is ours
printf "$row" harness seconds 'CPU seconds' runs edges findings
status=0
TIMEFORMAT='%0R %0U %0S'
for name in "$@"; do
  work=$fuzzers/runs/$name
  largest_input=$(largest_input_of "$name")
  mkdir -p "$work/corpus"
  collect_seeds "$name" "$work/seeds"
  rm -f "$work"/found-*
  { time "$fuzzers/opdiff-fuzz" "--harness=$name" "-max_total_time=$seconds" "-max_len=$largest_input" \
    "-dict=$root/tests/fuzz/dictionaries/$name.dict" -timeout=10 -rss_limit_mb=1024 -malloc_limit_mb=256 \
    -entropic_scale_per_exec_time=1 -print_final_stats=1 "-artifact_prefix=$work/found-" \
    "$work/corpus" "$work/seeds" >"$work/log" 2>&1 && findings=0 || findings=1; } 2>"$work/time"
  read -r elapsed user system < <(tail -n 1 "$work/time")
  # shellcheck disable=SC2059
  printf "$row" "$name" "$elapsed" $((user + system)) "$(last executed_units: "$work/log")" \
    "$(last cov: "$work/log")" "$findings"
  if ((findings > 0)); then
    echo "  The report is in $work/log, and the input beside it."
    status=1
  fi
done
exit "$status"
