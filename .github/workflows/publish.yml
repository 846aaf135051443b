# Publishes the site, and on a tag also a release. docs/web.md names the settings that it needs.
name: Publish

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency: publish

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    steps:
      - name: Install make and git
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends make git ca-certificates
      - uses: actions/checkout@v7
      - name: Build the site and the release
        run: make setup web dist
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: ls "build/dist/timer18-sdk-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/web
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: build/dist

  site:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - name: Attach the files to the tag's release
        run: |
          if gh release view "$GITHUB_REF_NAME" >/dev/null; then
            gh release upload "$GITHUB_REF_NAME" dist/*
          else
            gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes "See CHANGELOG.md."
          fi
