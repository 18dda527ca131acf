#!/bin/bash
# The tests that are too long for CI. Runs every part, and fails if any did.
set -u
export MATRIX=all
failed=()

part() {
  printf '\n==> [%d s] %s\n' "$SECONDS" "$*"
  env "$@" || failed+=("$*")
}

for version in 1.29 1.34; do
  # The matrix keeps two cores busy. With other tests beside it, its 3 MB calls miss their deadlines for lack of CPU.
  part KUBERNETES_VERSION=$version npm run test:cluster -- matrix
done
part KUBERNETES_VERSION=1.29 npm run test:cluster -- faults
part KUBERNETES_VERSION=1.34 npm run test:cluster -- faults apps rollouts upgrade
part npm run test:differential

printf '\n==> [%d s] %d parts failed\n' "$SECONDS" "${#failed[@]}"
((${#failed[@]} == 0)) || { printf '%s\n' "${failed[@]}" && exit 1; }
