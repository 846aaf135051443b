name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  debian:
    strategy:
      fail-fast: false
      matrix:
        release: [12, 13]
    runs-on: ubuntu-latest
    container: debian:${{ matrix.release }}
    timeout-minutes: 45
    steps:
      - name: Install make and git
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends make git ca-certificates
      - uses: actions/checkout@v7
      - name: Lint and test
        run: |
          git config --global --add safe.directory '*'
          bash .ci/run

  # On the runner itself, which has Chrome and its driver. Ubuntu's own browsers are snaps.
  ubuntu:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >>"$GITHUB_PATH"
      - name: Lint and test
        run: bash .ci/run
