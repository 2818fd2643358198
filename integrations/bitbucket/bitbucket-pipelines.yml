# Previews and checks pull requests on Bitbucket Cloud. docs/ci.md explains the token.
image: python:3.14

definitions:
  caches:
    undry: ~/.cache/undry

pipelines:
  pull-requests:
    "**":
      - step:
          name: undry
          clone: {depth: full}
          caches: [undry]
          script:
            # Every step gets the repository's variables, and rendering needs no token.
            - unset BITBUCKET_TOKEN
            - command -v undry || pip install --quiet git+https://git.example.com/OWNER/undry.git@REVISION
            - rm -rf undry-results test-results && mkdir undry-results test-results
            # The clone has only the pull request's branch, with the destination merged into it.
            - base=origin/$BITBUCKET_PR_DESTINATION_BRANCH status=0
            - git update-ref "refs/remotes/$base" "$BITBUCKET_PR_DESTINATION_COMMIT"
            - undry diff "$base" --rev HEAD --exit-zero -o json > undry-results/diff.json || status=$?
            - undry diff --report undry-results/diff.json -o html > undry-results/diff.html || true
            - undry check --base "$base" --rev HEAD -o json > undry-results/check.json || status=$?
            - undry check --report undry-results/check.json -o junit > test-results/undry.xml || true
            - undry check --report undry-results/check.json || true
            - test "$status" = 0
          after-script:
            - undry diff --report undry-results/diff.json --comment --exit-zero > /dev/null
          artifacts: [undry-results/**]
