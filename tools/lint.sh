#!/bin/sh
# The formatter and the linters, over every file in git. It needs a configured build/, which `make lint` makes.
set -eu
cd "$(dirname "$0")/.."

tools/check-layers.sh
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
git ls-files -z '*.py' | xargs -0 flake8 --max-line-length 120
git ls-files -z '*.py' | xargs -0 mypy --strict --cache-dir build/mypy

page=apps/studio/page
node $page/scripts/build.js
# Outside the page, a .tsx file is one of Tiled's tilesets.
git ls-files -z '*.ts' "$page/*.tsx" "$page/*.js" "$page/*.css" |
    xargs -0 $page/node_modules/.bin/prettier --config $page/.prettierrc.json --log-level warn --check
$page/node_modules/.bin/tsc --noEmit --project $page
$page/node_modules/.bin/eslint --config $page/eslint.config.js --max-warnings 0 $page tests/studio

git ls-files -z '*.c' '*.h' '*.cpp' '*.inc' | xargs -0 clang-format --dry-run --Werror
git ls-files -z '*.c' '*.cpp' | xargs -0 -n 8 -P "$(getconf _NPROCESSORS_ONLN)" \
    clang-tidy -p build --quiet --header-filter="^$PWD/" --extra-arg=-fno-caret-diagnostics
