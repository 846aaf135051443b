#!/usr/bin/env bash
# Gradescope copies this to /autograder, and runs it in that folder for each submission.
set -euo pipefail

top=$PWD
export BUILD=build
mkdir -p results
cd source/course
make -s lab-parts
sh tools/make/python.sh -m tools.marking.results "$top/submission" "$top/results/results.json"
