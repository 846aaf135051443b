#!/usr/bin/env bash
# Runs ESLint on all JavaScript, and has TypeScript check the page's JSDoc types.
# Usage: lint-js.sh FOLDER, where npm has installed web/package.json
set -euo pipefail
installed=$(realpath "$1")
packages=$installed/node_modules
cd "$(dirname "$0")/../.."

echo "== eslint"
NODE_PATH=$packages "$packages/.bin/eslint" --config web/eslint.config.cjs --max-warnings 0 web tests

# The scripts import the libraries from ../machine/, which exists only in the built site. So they
# are checked in a copy that has the libraries' types there.
echo "== tsc"
copy=$installed/web
rm -rf "$copy"
mkdir -p "$copy/machine"
cp -R web/js web/tsconfig.json "$copy"
cp "$packages/v86/v86.d.ts" "$copy/machine/libv86.d.ts"
cp "$packages/uplot/dist/uPlot.d.ts" "$copy/machine/uplot.d.ts"
cp "$packages/pyodide/pyodide.d.ts" "$copy/machine/pyodide.d.ts"
echo "export default null as any;" >"$copy/machine/pyodide.asm.ts"
cd "$installed"
"$packages/.bin/tsc" --project web
