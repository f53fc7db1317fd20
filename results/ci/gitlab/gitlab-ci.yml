# SPDX-License-Identifier: GPL-2.0-or-later
# For the .gitlab-ci.yml of a kernel tree: checks each merge request's commits. Set CSROUTE_IMAGE to the image that you
# have built from csroute's Containerfile.
trace-drivers:
  image: $CSROUTE_IMAGE
  timeout: 2h
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: [drivers/hwtracing/**/*, drivers/perf/arm_spe_pmu.c, include/linux/coresight*.h]
  variables:
    # A range has at most 1,000 commits, and needs the one before them.
    GIT_DEPTH: "1001"
  script:
    - csroute-vboard --check-drivers --tree . --range "$CI_MERGE_REQUEST_DIFF_BASE_SHA..HEAD" -o check
  after_script:
    - csroute report check --format junit >junit.xml
  artifacts:
    when: always
    paths: [check]
    reports:
      junit: junit.xml
