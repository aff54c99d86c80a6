#!/usr/bin/env bash
# Makes, in the folder given, the environment for test_real_graphiti.py on Linux. Its Python is then FOLDER/bin/python.
set -euo pipefail
target=$(realpath -m "$1")

# falkordblite needs 3.12 or later, and the pinned versions have wheels for these two.
python=
for candidate in python3.12 python3.13 "$(pyenv root 2>/dev/null || true)"/versions/3.1[23].*/bin/python; do
  if "$candidate" -c 'import ensurepip' 2>/dev/null; then
    python=$candidate
    break
  fi
done
if [ -z "$python" ]; then
  micromamba create -q -y -p "$target/python" -c conda-forge python=3.12
  python=$target/python/bin/python
fi
"$python" -m venv "$target"
pip=("$target/bin/pip" install -q --disable-pip-version-check --no-deps --no-compile --only-binary :all:)
"${pip[@]}" -r "$(dirname "$0")/real_requirements.txt"

# Building falkordblite takes minutes of CPU, so take its wheel even where glibc is older than the 2.38 that it asks for.
packages=$("$target/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
"${pip[@]}" --target "$packages" --platform "manylinux_2_38_$(uname -m)" falkordblite==0.11.0
if ! "$packages/redislite/bin/redis-server" --version >/dev/null 2>&1; then
  # FalkorDB itself needs only 2.35. Redis and the libraries bundled with it come from conda-forge instead.
  micromamba create -q -y -p "$target/redis" -c conda-forge 'redis-server=8' 'openssl=3' libgomp
  ln -sf "$target/redis/bin/redis-server" "$packages/redislite/bin/redis-server"
  for bundled in "$packages"/falkordblite.libs/*; do
    name=$(basename "$bundled")
    ln -sf "$target/redis/lib/${name%%-*}.so.${name#*.so.}" "$bundled"
  done
fi
