# Previews and checks merge requests, and hydrates the default branch. docs/ci.md explains the tokens.

.undry:
  image: python:3.14
  variables:
    INSTALL_UNDRY_FROM: git+https://git.example.com/OWNER/undry.git@REVISION
  before_script:
    - command -v undry || pip install --quiet --disable-pip-version-check "$INSTALL_UNDRY_FROM"

.undry-render:
  extends: .undry
  stage: test
  needs: []
  variables:
    GIT_DEPTH: "0"
    # GitLab caches only inside the checkout. undry refuses a cache of which git tracks any part.
    UNDRY_CACHE_DIR: $CI_PROJECT_DIR/.undry-cache
  # GitLab keeps the caches of protected branches apart from the others.
  cache:
    key: undry
    paths: [.undry-cache]
    when: always

.undry-review:
  extends: .undry-render
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - command -v undry || pip install --quiet --disable-pip-version-check "$INSTALL_UNDRY_FROM"
    - rm -rf undry-results && mkdir undry-results
    - git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$CI_DEFAULT_BRANCH"
    # In a fork, the Applications still name the parent project.
    - git config remote.upstream.url "$CI_MERGE_REQUEST_PROJECT_URL"
    # By name, since apps may track the target branch.
    - base=origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME status=0
    - git update-ref "refs/remotes/$base" "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"

undry-diff:
  extends: .undry-review
  script:
    - undry diff "$base" --rev HEAD --exit-zero -o json > undry-results/diff.json || status=$?
    - undry diff --report undry-results/diff.json -o html > undry-results/diff.html || true
    - undry diff --report undry-results/diff.json || true
    - exit "$status"
  artifacts:
    when: always
    expose_as: undry preview
    paths: [undry-results/diff.html, undry-results/diff.json]

undry-check:
  extends: .undry-review
  script:
    - undry check --base "$base" --rev HEAD -o json > undry-results/check.json || status=$?
    - undry check --report undry-results/check.json -o junit > undry-results/check.xml || true
    - undry check --report undry-results/check.json || true
    - exit "$status"
  artifacts:
    when: always
    reports:
      junit: undry-results/check.xml

# The only job that gets a GITLAB_TOKEN that may write, if that variable is scoped to this environment.
undry-comment:
  extends: .undry
  stage: test
  needs: [undry-diff]
  environment: {name: undry-comment, action: access}
  variables:
    GIT_STRATEGY: none
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
      when: always
  script:
    - undry diff --report undry-results/diff.json --comment --exit-zero > /dev/null

# Allows only the changes that the previews of merged requests showed, which it fetches with a GITLAB_TOKEN that may
# only read. To allow others, run a pipeline with UNREVIEWED=true.
undry-hydrate:
  extends: .undry-render
  environment: {name: undry-hydrate, action: access}
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $HYDRATED_BRANCHES
  script:
    - rm -rf undry-results && mkdir undry-results
    - export READ_LOGIN="gitlab-ci-token:$CI_JOB_TOKEN"
    - test "$UNREVIEWED" = true || expect=--expect-merged
    - undry hydrate --bundle undry-results/hydrated.bundle --token "$CI_SERVER_URL=READ_LOGIN" ${expect:+"$expect"}
  artifacts:
    when: always
    access: developer
    expire_in: 1 day
    paths: [undry-results/hydrated.bundle]

# The only job that gets PUSH_TOKEN, if that variable is scoped to this environment.
undry-push:
  extends: .undry
  stage: deploy
  needs: [undry-hydrate]
  environment: {name: undry-push, action: access}
  resource_group: undry-push
  variables:
    GIT_STRATEGY: none
  rules:
    # A failed app holds back its own branch alone.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $HYDRATED_BRANCHES
      when: always
  script:
    - undry push undry-results/hydrated.bundle --branch "$HYDRATED_BRANCHES" --push-token "$CI_SERVER_URL=PUSH_TOKEN"
