# One job renders with read access. The other may write, and runs no renderer.
name: undry hydrate

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      unreviewed:
        description: Also hydrate changes that no pull request's preview showed
        type: boolean
        default: false

permissions: {}

concurrency:
  group: undry-hydrate

jobs:
  render:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      # To fetch the previews of merged pull requests.
      actions: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v6
        with:
          # A report's hidden values can be checked only with its base commit.
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/undry@REVISION
        with:
          command: hydrate
          expect: ${{ !inputs.unreviewed }}

  push:
    needs: render
    # A failed app holds back its own branch alone.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: OWNER/undry@REVISION
        with:
          command: push
          args: --branch 'env/*'
